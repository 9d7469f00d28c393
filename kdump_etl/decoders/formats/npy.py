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

from kdump_etl.decoders.formats.array_names import file_columns
from kdump_etl.decoders.formats.dump_mapping import real_name
from kdump_etl.decoders.formats.operator_dump.layouts import boxes
from kdump_etl.decoders.formats.operator_dump.payloads import MAX_RANK, SURPLUS
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.ge_codes import dtype_named
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import MALFORMED, TRUNCATED, UNKNOWN_DTYPE, Problem
from kdump_etl.tensors.dtypes import DTYPES, DType, name_of

PICKLE = Problem(
    "pickle_not_loaded",
    "warning",
    "An `.npy` or `.pt` file holds Python objects that are not tensors. They were not loaded, because that could "
    "run code.",
)


class ArrayFileError(Exception):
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
        raise ArrayFileError(PICKLE, "the array holds pickled Python objects; save it with a numeric dtype")
    if len(shape) > MAX_RANK or min(shape, default=0) < 0:
        raise ArrayFileError(MALFORMED, f"no array has the shape {shape!s:.100}")
    size, left = prod(shape) * dtype.itemsize, len(source.data) - start
    if size > left:
        raise ArrayFileError(TRUNCATED, f"{dtype.name} {list(shape)} needs more than the {left:,} bytes that are left")
    try:
        return np.ndarray(shape, dtype, source.data, start, order="F" if is_fortran else "C"), start
    except (ValueError, TypeError) as error:
        raise ArrayFileError(MALFORMED, f"no array has the shape {shape!s:.100}: {error}") from None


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
        raise ArrayFileError(problem, f"the .npy header cannot be read: {error!s:.200}") from None


def _decode(source: Source, out: Output) -> None:
    try:
        array, start = read_npy(source)
    except ArrayFileError as error:
        out.problem(error.problem, str(error), byte_offset=0)
        return
    end = start + array.nbytes
    stem, named = split_name(real_name(source, out))
    columns = file_columns(source.name, stem)
    dtype = named if holds_bits_of(array.dtype, named) else name_of(array.dtype)
    if dtype is None:
        is_bits = array.dtype.kind == "V" and not array.dtype.names
        advice = "; name the real one in the file's name, as in x.bfloat16.npy" if is_bits else ""
        out.problem(UNKNOWN_DTYPE, f"NumPy's type {array.dtype.str} is not a device type{advice}", byte_offset=start)
    if end < len(source.data):
        out.problem(SURPLUS, f"{len(source.data) - end:,} bytes follow the array", byte_offset=end)
    columns |= {"origin": "npy", "byte_offset": start, "shape": array.shape}
    elements: Any = memoryview(source.data)[start:end]
    if dtype and DTYPES[dtype].bits < 8:
        elements = packed(row_major(array), DTYPES[dtype])
    elif array.nbytes and not (array.flags.c_contiguous and array.dtype == array.dtype.newbyteorder("<")):
        elements = row_major(array)
    out.tensors.add(elements, dtype=dtype, numel=array.size, **columns)


DECODER = Decoder("npy", 18, lambda source: source.head.startswith(npy_format.MAGIC_PREFIX), _decode)
