"""What `.pt` and `.safetensors` share: a file of one or many tensors, which may be a model's weights."""

import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from kdump_etl.decoders.formats.array_names import file_columns, label_columns
from kdump_etl.decoders.formats.dump_mapping import real_name
from kdump_etl.decoders.formats.npy import ArrayFileError, row_major
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import UNKNOWN_DTYPE, Problem
from kdump_etl.tensors.dtypes import DTYPES, Array

WEIGHTS = Problem(
    "weights_not_kept",
    "info",
    "A file seems to hold a model's weights. Only their statistics are kept. To keep the values, save one tensor per "
    "file.",
)

#: A file may be this large if its name or its keys are those of weights, and this large if it holds several tensors.
_NAMED_WEIGHTS_BYTES, _ANY_BUNDLE_BYTES = 1 << 20, 32 << 20
_WEIGHTS_FILE = re.compile(
    r"(?:^|[/_.-])(?:checkpoints?|ckpt|weights|consolidated|optim(?:izer)?|state_dict)(?![a-z])"
    r"|(?:^|/)(?:\w+_)?model(?:[-_.]?\d[^/]*)?\.\w+$",
    re.IGNORECASE,
)
_WEIGHTS_KEY = re.compile(r"(?:^|[._])(?:weight|bias)$")


@dataclass(frozen=True)
class Saved:
    """One tensor of a file."""

    #: The keys and list positions that lead to it.
    path: tuple[str | int, ...]
    #: None for a type that we do not know.
    dtype: str | None
    #: A view of the file, in the type's `holder`; flat bytes if the type is unknown.
    elements: Array
    byte_offset: int

    @property
    def name(self) -> str:
        return ".".join(map(str, self.path))


#: A file's sound tensors, and what was wrong with the others. It raises `ArrayFileError` if none can be read.
Reader = Callable[[Source], tuple[list[Saved], list[ArrayFileError]]]


def decode_bundle(source: Source, out: Output, read: Reader, origin: str) -> None:
    try:
        tensors, errors = read(source)
    except ArrayFileError as error:
        tensors, errors = [], [error]
    for damage in errors:
        out.problem(damage.problem, str(damage), byte_offset=0)
    name = real_name(source, out)
    of_file = file_columns(source.name, name.rpartition(".")[0] or name) | {"origin": origin}
    is_weights = out.options.keep_values and _are_weights(source, tensors, of_file)
    if is_weights:
        out.problem(
            WEIGHTS,
            "this looks like a model's weights, so only statistics are kept; to keep the values, save one tensor per "
            "file",
        )
    with out.tensors.without_values() if is_weights else nullcontext():
        for number, tensor in enumerate(tensors):
            # A dict is filled as its tensors are computed. The safetensors package sorts its keys.
            order = {"sequence_no": number} if origin == "pt" and tensor.path else {}
            _add(tensor, of_file | _place_columns(tensor, of_file) | order, out)


def _are_weights(source: Source, tensors: Sequence[Saved], of_file: dict[str, Any]) -> bool:
    if len(tensors) < 2 and not any(tensor.path for tensor in tensors):
        return False
    if of_file["is_golden"] or "data_name" in of_file:
        return False
    named_so = sum(_WEIGHTS_KEY.search(tensor.name) is not None for tensor in tensors) * 2 > len(tensors)
    if named_so or _WEIGHTS_FILE.search(source.name):
        return len(source.data) > _NAMED_WEIGHTS_BYTES
    return len(tensors) > 1 and len(source.data) > _ANY_BUNDLE_BYTES


def _place_columns(tensor: Saved, of_file: dict[str, Any]) -> dict[str, Any]:
    """A plain list holds the outputs of what the file is named after. Any other key is a name of its own."""
    if not tensor.path:
        return {}
    if len(tensor.path) == 1 and isinstance(tensor.path[0], int):
        return {"role": of_file.get("role", "output"), "slot": tensor.path[0]}
    label = label_columns(tensor.name)
    label["is_golden"] |= of_file["is_golden"]
    if label["op_name"] is None:
        return label | {"op_name": of_file["op_name"]}
    return {"role": of_file.get("role"), "slot": of_file.get("slot"), **label, "bundle": of_file["op_name"]}


def _add(tensor: Saved, columns: dict[str, Any], out: Output) -> None:
    elements, columns = tensor.elements, columns | {"byte_offset": tensor.byte_offset}
    data = elements if elements.flags.c_contiguous else row_major(elements)
    if tensor.dtype is None:
        out.problem(UNKNOWN_DTYPE, f"the type of {tensor.name!r:.100} is unknown", byte_offset=tensor.byte_offset)
        out.tensors.add(data, dtype=None, numel=None, **columns)
    else:
        out.tensors.add(data, dtype=tensor.dtype, numel=elements.size, shape=elements.shape, **columns)


def as_array(tensor: Saved) -> Array:
    """A copy of the values, in their own type."""
    copy = np.array(tensor.elements, order="C")
    return copy.view(DTYPES[tensor.dtype].numpy) if tensor.dtype else copy
