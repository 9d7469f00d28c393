"""msprobe's `dump.json`: statistics of the tensors of each API or module call, in the order of the calls.

The tensors that PyTorch saves beside it are pickles, and are never loaded.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from kdump_etl.decoders.formats.operator_dump.names import folder_columns
from kdump_etl.decoders.formats.operator_dump.payloads import MAX_RANK
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.stated_figures import UNREADABLE_STATISTIC, finite_figures, stated_dtype
from kdump_etl.problems import MALFORMED, TRUNCATED

_OPENING = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:task|level|framework|dump_data_dir|data)"\s*:')
_OWN_KEYS = re.compile(rb'"dump_data_dir"|"level"\s*:\s*"(?:L\d|mix)"|"(?:input_args|Max)"\s*:')
_DATA = re.compile(r'"data"\s*:\s*\{')
_NEXT_KEY = re.compile(r'\s*,?\s*(?:(\})|("(?:[^"\\]|\\.)*+")\s*:\s*)')
_CALL = re.compile(r'"[^"\n]{1,1000}\.(?:(?:for|back)ward|parameters_grad)(?:\.\d+)?"\s*:\s*\{')
#: A module's parameters are inputs of its call. Any other key holds outputs or gradients.
_INPUT_KEYS = ("input_args", "input_kwargs", "input", "parameters")
_NOT_A_TYPE = re.compile(r"\d+|forward|backward|parameters_grad")
_FIGURES = {"Max": "max_value", "Min": "min_value", "Mean": "mean_value", "Norm": "l2_norm"}


def _recognises(source: Source) -> bool:
    return bool(_OPENING.match(source.head) and _OWN_KEYS.search(source.head)) and b'"data"' in source.head


def _decode(source: Source, out: Output) -> None:
    columns: dict[str, Any] = folder_columns(source.name) | {"origin": "msprobe"}
    for sequence_no, (line_no, name, call) in enumerate(_calls(str(source.data, "utf-8-sig", "replace"), out)):
        op_type = next((part for part in reversed(name.split(".")) if not _NOT_A_TYPE.fullmatch(part)), None)
        columns.update(op_name=name, op_type=op_type, sequence_no=sequence_no, line_no=line_no)
        for place, tensor in _placed(call):
            out.tensors.add(None, **columns, **place, **_columns(tensor, line_no, out))


def _placed(call: dict[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each tensor of a call, after its role and slot."""
    slots: Counter[str] = Counter()
    for key, values in call.items():
        role = "input" if key in _INPUT_KEYS else "output"
        for index, value in enumerate(values if isinstance(values, list) else [values]):
            for tensor in _tensors(value):
                yield {"role": role, "slot": slots[role], "arg_index": index if key == "input_args" else None}, tensor
                slots[role] += 1


def _calls(text: str, out: Output) -> Iterator[tuple[int, str, dict[str, Any]]]:
    """Line, name and record of each call. One is parsed at a time: a job that crashed leaves the file cut."""
    if not (opening := _DATA.search(text)):
        out.problem(MALFORMED, 'expected an object of calls under "data"', line_no=1)
        return
    decoder, position, counted, line_no = json.JSONDecoder(), opening.end(), 0, 1
    while not ((key := _NEXT_KEY.match(text, position)) and key[1]):
        start = key.start(2) if key else position
        line_no, counted = line_no + text.count("\n", counted, start), start
        name = call = None
        with suppress(ValueError, RecursionError):
            if key:
                name, (call, position) = json.loads(key[2]), decoder.raw_decode(text, key.end())
        if name is not None and isinstance(call, dict):
            yield line_no, name.encode(errors="replace").decode(), call
        elif name is None:
            what = f"the record of {key[2]:.100}" if key else "the list of calls"
            if not (following := _CALL.search(text, start + 1)):
                out.problem(TRUNCATED, f"{what} is cut off or is not JSON", line_no=line_no)
                return
            out.problem(MALFORMED, f"{what} is not JSON", line_no=line_no)
            position = following.start()


def _tensors(value: Any) -> Iterator[dict[str, Any]]:
    """The tensors in an argument, which may be a list or a map of others, in their order."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict) and isinstance(item.get("shape"), list) and "dtype" in item:
            yield item
        elif isinstance(item, dict | list):
            pending += reversed(item.values() if isinstance(item, dict) else item)


def _columns(tensor: dict[str, Any], line_no: int, out: Output) -> dict[str, Any]:
    def read(key: str, convert: Callable[[Any], Any]) -> Any:
        try:
            return None if tensor.get(key) is None else convert(tensor[key])
        except (TypeError, ValueError, OverflowError):
            out.problem(UNREADABLE_STATISTIC, f"{key} cannot be {tensor[key]!r:.60}", line_no=line_no)
            return None

    # Some releases write what is not finite as text, which `float` reads too.
    stated = {column: read(key, float) for key, column in _FIGURES.items()}
    shape = read("shape", _shape)
    stated |= {"shape": shape, "numel": None if shape is None else math.prod(shape)}
    # The frameworks' maximum and minimum pass on any NaN or infinity.
    extremes = [stated["min_value"], stated["max_value"]]
    if None not in extremes and not any(map(math.isnan, extremes)):
        stated["nan_count"] = 0
        if all(map(math.isfinite, extremes)):
            stated |= {"inf_count": 0, "neg_inf_count": 0}
    row = finite_figures(stated)
    for key in ("Max", "Min"):
        finite = read(f"{key}_except_inf_nan", float)
        if finite is not None and math.isfinite(finite):
            row[_FIGURES[key]] = finite
    return row | {"dtype": read("dtype", lambda name: stated_dtype(str(name)))}


def _shape(dims: list[Any]) -> list[int]:
    shape = list(map(int, dims))
    if len(shape) > MAX_RANK or min(shape, default=0) < 0:
        raise ValueError
    return shape


DECODER = Decoder("msprobe", 1, _recognises, _decode)
