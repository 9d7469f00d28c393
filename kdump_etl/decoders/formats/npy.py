"""NumPy's `.npy`: goldens, and the tensors that MindSpore, msaccucmp, msprobe and ops-test-kit save."""

import io
import re
import warnings
from collections.abc import Iterator
from math import prod
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from kdump_etl.decoders.formats.dump_mapping import real_name
from kdump_etl.decoders.formats.operator_dump.layouts import boxes, may_be_padded
from kdump_etl.decoders.formats.operator_dump.names import folder_columns, instant, parse_name
from kdump_etl.decoders.formats.operator_dump.payloads import MAX_RANK, SURPLUS
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.ge_codes import dtype_named, format_named
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import MALFORMED, TRUNCATED, UNKNOWN_DTYPE, Problem
from kdump_etl.tensors.dtypes import DTYPES, DType, name_of

PICKLE = Problem("pickle_not_loaded", "warning", "An `.npy` holds Python objects. Loading those could run code.")

_FLAGS = re.ASCII | re.IGNORECASE
#: A dump's name, or msprobe's name of a call; then perhaps a shape, a format and a type.
_CONVERTED = re.compile(r"(?P<dump>.+)\.(?P<role>input|output)\.(?P<slot>\d{1,9})(?P<details>(?:\.[^.]+)*)", _FLAGS)
#: What msaccucmp takes as the reference from TensorFlow, ONNX or Caffe.
_REFERENCE = re.compile(r"(?P<name>[^.]+)\.(?P<slot>\d{1,9})\.(?P<time>\d{16})", _FLAGS)
#: ops-test-kit's names, and the like that people choose.
_LABELLED = re.compile(
    r"(?:(?P<stem>.*?)[_.-])??(?:(?:dyn|geir|fail)_)?(?P<kind>input|output|golden|expected)(?:[_.-]?(?P<slot>\d{1,9}))?",
    _FLAGS,
)
_GOLDEN_WORD = re.compile(r"^(?:golden|expected)[_.-]|[_.-](?:golden|expected)(?![^_.-])", _FLAGS)
_GOLDEN_FOLDER = re.compile(r"(?:^|/)(?:goldens?|expected)(?:_data|_outputs?)?/[^/]+$", _FLAGS)


class NpyError(Exception):
    """The file holds no array that can be read."""

    def __init__(self, problem: Problem, message: str) -> None:
        super().__init__(message)
        self.problem = problem


def row_major(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """The elements, little-endian and in row-major order, a bounded number at a time."""
    for box in boxes(array.shape):
        piece = array[tuple(slice(*ends) for ends in box)] if box else array
        yield piece.astype(array.dtype.newbyteorder("<"), order="C", copy=False).reshape(-1)


def packed(pieces: Iterator[NDArray[Any]], kind: DType) -> Iterator[NDArray[np.uint8]]:
    """Pieces of any lengths as consecutive bytes. Eight elements of any width fill whole ones."""
    carried = np.empty(0, kind.numpy)
    for piece in pieces:
        joined = np.concatenate([carried, piece.view(kind.numpy)])
        whole, carried = np.split(joined, [len(joined) - len(joined) % 8])
        yield kind.pack(whole)
    yield kind.pack(carried)


def holds_bits_of(stored: np.dtype[Any], dtype: str | None) -> bool:
    """A type that `.npy` lacks, such as bfloat16, is saved as bare bytes or as unsigned integers, one per element."""
    kind = DTYPES.get(dtype or "")
    return kind is not None and kind.is_foreign and stored.kind in "Vu" and stored.itemsize == kind.numpy.itemsize


def split_name(name: str) -> tuple[str, str | None]:
    """The name without its endings, and the type if one of them is that, as in `x.bfloat16.npy`."""
    stem = re.sub(r"(?i)\.npy$", "", name)
    rest, _, ending = stem.rpartition(".")
    dtype = dtype_named(ending) if rest else None
    return (rest if dtype else stem), dtype


def read_npy(source: Source) -> tuple[NDArray[Any], int]:
    """The array, which is not copied, and where it starts."""
    shape, is_fortran, dtype, start = _header(source)
    if dtype.hasobject:
        raise NpyError(PICKLE, "the array holds pickled Python objects; save it with a numeric dtype")
    if len(shape) > MAX_RANK or min(shape, default=0) < 0:
        raise NpyError(MALFORMED, f"no array has the shape {shape!s:.100}")
    size, left = prod(shape) * dtype.itemsize, len(source.data) - start
    if size > left:
        raise NpyError(TRUNCATED, f"{dtype.name} {list(shape)} needs more than the {left:,} bytes that are left")
    try:
        return np.ndarray(shape, dtype, source.data, start, order="F" if is_fortran else "C"), start
    except (ValueError, TypeError) as error:
        raise NpyError(MALFORMED, f"no array has the shape {shape!s:.100}: {error}") from None


def _header(source: Source) -> tuple[tuple[int, ...], bool, np.dtype[Any], int]:
    # NumPy saves ml_dtypes' float8_e5m2 under a type that it cannot read.
    file = io.BytesIO(source.head.replace(b"{'descr': '<f1'", b"{'descr': '|V1'", 1))
    try:
        with warnings.catch_warnings(action="ignore"):  # NumPy warns of files that Python 2 wrote.
            major, _ = npy_format.read_magic(file)
            # Version 3 differs from 2 only in how it encodes the names of a structure's fields.
            read = npy_format.read_array_header_1_0 if major == 1 else npy_format.read_array_header_2_0
            return *read(file), file.tell()
    except (ValueError, TypeError, LookupError, SyntaxError, TokenError, RecursionError) as error:
        problem = TRUNCATED if str(error).startswith("EOF:") else MALFORMED
        raise NpyError(problem, f"the .npy header cannot be read: {error!s:.200}") from None


def _decode(source: Source, out: Output) -> None:
    try:
        array, start = read_npy(source)
    except NpyError as error:
        out.problem(error.problem, str(error), byte_offset=0)
        return
    end = start + array.nbytes
    stem, named = split_name(real_name(source, out))
    columns = folder_columns(source.name) | _name_columns(stem)
    columns["is_golden"] = columns.get("is_golden") or _GOLDEN_FOLDER.search(source.name) is not None
    dtype = named if holds_bits_of(array.dtype, named) else name_of(array.dtype)
    if dtype is None:
        is_bits = array.dtype.kind == "V" and not array.dtype.names
        advice = "; name the real one in the file's name, as in x.bfloat16.npy" if is_bits else ""
        out.problem(UNKNOWN_DTYPE, f"no device has NumPy's type {array.dtype.str}{advice}", byte_offset=start)
    if end < len(source.data):
        out.problem(SURPLUS, f"{len(source.data) - end:,} bytes follow the array", byte_offset=end)
    columns |= {"origin": "npy", "byte_offset": start, "shape": array.shape}
    elements: Any = memoryview(source.data)[start:end]
    if dtype and DTYPES[dtype].bits < 8:
        elements = packed(row_major(array), DTYPES[dtype])
    elif array.nbytes and not (array.flags.c_contiguous and array.dtype == array.dtype.newbyteorder("<")):
        elements = row_major(array)
    out.tensors.add(elements, dtype=dtype, numel=array.size, **columns)


def _name_columns(stem: str) -> dict[str, Any]:
    if match := _CONVERTED.fullmatch(stem):
        name, details = parse_name(match["dump"]), match["details"].split(".")
        layout = next(filter(None, map(format_named, details)), None)
        return {
            **(name.columns if name else {"op_name": match["dump"]}),
            "role": match["role"].lower(),
            "slot": int(match["slot"]),
            "format": layout,
            "may_include_padding": may_be_padded(layout),
        }
    if match := _REFERENCE.fullmatch(stem):
        place = {"op_name": match["name"], "role": "output", "slot": int(match["slot"])}
        return {**place, "dumped_at": instant(int(match["time"])), "is_golden": True}
    unmarked = _GOLDEN_WORD.sub("", stem, count=1)
    columns: dict[str, Any] = {"op_name": unmarked, "is_golden": unmarked != stem}
    for candidate in (unmarked, stem):  # `golden_output_0` is labelled without its mark, `add_golden_0` by it.
        if match := _LABELLED.fullmatch(candidate):
            role = "input" if match["kind"].lower() == "input" else "output"
            columns |= {"op_name": match["stem"], "role": role, "slot": int(match["slot"] or 0)}
            columns["is_golden"] = columns["is_golden"] or match["kind"].lower() in ("golden", "expected")
            break
    return columns


DECODER = Decoder("npy", 1, lambda source: source.head.startswith(npy_format.MAGIC_PREFIX), _decode)
