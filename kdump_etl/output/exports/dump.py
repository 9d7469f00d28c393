"""An operator dump from an array, for the vendor's tools and for scripts that expect one."""

import mmap
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kdump_etl.decoders.formats import npy
from kdump_etl.decoders.formats.operator_dump.container import LENGTH
from kdump_etl.decoders.formats.operator_dump.layouts import UNPADDED
from kdump_etl.decoders.formats.operator_dump.messages import VERSION, dump_data
from kdump_etl.decoders.formats.operator_dump.names import parse_name, sanitised
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.ge_codes import FORMAT_CODES, HEADER_DTYPE_CODES, dtype_named, format_named
from kdump_etl.errors import KdumpError
from kdump_etl.tensors.dtypes import DTYPES, DType, name_of


def export_dump(
    array_path: Path,
    target: Path,
    *,
    op_name: str | None = None,
    op_type: str = "Data",
    role: str = "output",
    layout: str = "ND",
    dtype: str | None = None,
) -> Path:
    """Write a dump that holds the array as its only tensor. In a folder, it gets a name of CANN's form."""
    array, (stem, named_dtype) = _mapped(array_path), npy.split_name(array_path.name)
    if not dtype and npy.holds_bits_of(array.dtype, named_dtype):
        dtype = named_dtype
    kind, format_name = _element_type(array, dtype, array_path), format_named(layout)
    if format_name is None or format_name not in UNPADDED:
        raise KdumpError(f"--layout {layout} is not one of {', '.join(sorted(UNPADDED))}")
    dump_time = time.time_ns() // 1000
    named = parse_name(target.name)
    op_name = op_name or (named and named.columns.get("op_name")) or stem
    if target.is_dir():
        target /= f"{sanitised(op_type)}.{sanitised(op_name)}.0.0.{dump_time}"
    if target.exists() and target.samefile(array_path):
        raise KdumpError(f"{target} is the array itself; name another file")
    header = dump_data()(version=VERSION, dump_time=dump_time, op_name=op_name.encode(errors="replace"))
    entry = getattr(header, role).add(data_type=HEADER_DTYPE_CODES[kind.name], format=FORMAT_CODES[format_name])
    entry.size = kind.size_bytes(array.size)
    entry.shape.dim.extend(array.shape)
    entry.original_shape.dim.extend(array.shape)
    _write(target, header.SerializeToString(), npy.packed(_elements(array, kind, array_path), kind))
    return target


def _mapped(path: Path) -> NDArray[Any]:
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if path.stat().st_size else b""
    source = Source(path.name, data, path)
    if not npy.DECODER.recognises(source):
        raise KdumpError(f"{path} is not an .npy file")
    try:
        return npy.read_npy(source)[0]
    except npy.ArrayFileError as error:
        raise KdumpError(f"{path}: {error}") from None


def _element_type(array: NDArray[Any], dtype: str | None, path: Path) -> DType:
    name = dtype_named(dtype) if dtype else name_of(array.dtype)
    if name is None and not dtype:
        raise KdumpError(
            f"{path}: NumPy's type {array.dtype.str} is not a device type; name the real type with --dtype"
        )
    if name is None or name not in DTYPES:
        raise KdumpError(f"--dtype {dtype} is not one of {', '.join(sorted(DTYPES))}")
    return DTYPES[name]


def _elements(array: NDArray[Any], kind: DType, path: Path) -> Iterator[NDArray[Any]]:
    """The bits of a type that `.npy` lacks are taken as they are, and numbers are converted if that changes none."""
    is_bare = npy.holds_bits_of(array.dtype, kind.name)
    if not is_bare and array.dtype.kind not in "biufc":
        raise KdumpError(f"{path}: NumPy's type {array.dtype.str} cannot be written as {kind.name}")
    is_only_codes = kind.numpy == np.uint8 and "float" in kind.name
    if is_only_codes and not is_bare and array.dtype != np.uint8:
        raise KdumpError(f"{path}: NumPy has no {kind.name}, so the array must hold its bits, as uint8")
    for piece in npy.row_major(array):
        yield piece if is_bare else _converted(piece, kind, path)


def _converted(piece: NDArray[Any], kind: DType, path: Path) -> NDArray[Any]:
    if piece.dtype == kind.numpy and kind.bits >= 8:
        return piece
    if piece.dtype.kind != "c" and kind.parts == 1:
        with np.errstate(all="ignore"):
            written = kind.unpack(kind.pack(piece.astype(kind.numpy)), len(piece))
            # A double misses the low bits of a long integer, and the way back misses a wrapped sign.
            if all(np.array_equal(written.astype(t), piece, equal_nan=True) for t in (np.float64, piece.dtype)):
                return written
    raise KdumpError(f"{path}: {kind.name} cannot hold every {piece.dtype.name} value exactly; convert the array first")


def _write(target: Path, header: bytes, payload: Iterator[NDArray[np.uint8]]) -> None:
    """The file appears whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{time.time_ns()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(LENGTH.pack(len(header)) + header)
            file.writelines(piece.data for piece in payload)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
