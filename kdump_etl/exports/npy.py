"""Stored tensors as `.npy` files, bit for bit."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from xxhash import xxh3_64_hexdigest

from kdump_etl.query.session import Session
from kdump_etl.tensors.dtypes import DType, stored_type
from kdump_etl.tensors.reader import Tensor, read_stretches, shape_of, stored_tensor

_UNSAFE = re.compile(r"[^\w.-]+|^[.-]")
_MAX_NAME_BYTES = 180


def write_npy(session: Session, tensor_id: str, path: Path, *, widen: bool = False) -> None:
    """Write one tensor. A type that `.npy` lacks is written as unsigned integers that hold its bits, one element each;
    with `widen`, as the float32 or complex64 of the same value."""
    write_all(session, [stored_tensor(session, tensor_id)], [path], widen=widen)


def write_all(session: Session, tensors: list[Tensor], paths: Sequence[Path], *, widen: bool = False) -> None:
    """Write tensors of one run in one pass, never holding a whole one. A file appears only when it is complete."""
    starts: dict[int, int] = {}
    with ExitStack() as stack:
        staging: dict[Path, Path] = {}
        for index, first_idx, elements, is_last in read_stretches(session, tensors):
            path, kind = paths[index], stored_type(tensors[index]["dtype"])
            if path.parent not in staging:
                path.parent.mkdir(parents=True, exist_ok=True)
                staging[path.parent] = Path(stack.enter_context(TemporaryDirectory(prefix=".kdump-", dir=path.parent)))
            written, partial = _file_type(kind, widen), staging[path.parent] / path.name
            with partial.open("r+b" if index in starts else "wb") as file:
                if index not in starts:
                    header = {"descr": written.str, "fortran_order": False, "shape": shape_of(tensors[index])}
                    npy_format.write_array_header_1_0(file, header)
                    starts[index] = file.tell()
                if widen and _is_foreign(kind):
                    elements = kind.to_float64(elements).astype(np.float32)
                file.seek(starts[index] + first_idx * written.itemsize)
                file.write(elements.view(np.uint8).data)
            if is_last:
                partial.replace(path)


def file_paths(tensors: list[Tensor], *, widen: bool = False) -> list[Path]:
    """A distinct relative path for each row of `tensors`: its case, then its key, then its type if the file hides it."""
    paths: dict[str, Path] = {}
    for tensor in tensors:
        folder = Path(*(_safe(name) for name in tensor["case_name"].split("/") if name))
        name = _safe(tensor["tensor_key"].removesuffix("#0").replace("/", ".").replace("#", ".") or "tensor")
        suffix = f".{tensor['dtype']}.npy" if _is_foreign(stored_type(tensor["dtype"])) and not widen else ".npy"
        path = folder / f"{name}{suffix}"
        if str(path).casefold() in paths:
            path = folder / f"{name}~{len(paths)}{suffix}"  # No safe name has a tilde.
        paths[str(path).casefold()] = path
    return list(paths.values())


def _safe(name: str) -> str:
    safe = _UNSAFE.sub("_", name).encode()
    if len(safe) <= _MAX_NAME_BYTES:
        return safe.decode()
    return xxh3_64_hexdigest(safe) + safe[16 - _MAX_NAME_BYTES :].decode(errors="ignore")


def _is_foreign(kind: DType) -> bool:
    """Whether plain NumPy lacks the type."""
    return kind.is_numeric and (kind.numpy.isbuiltin != 1 or (kind.meaning is not None and kind.name != "bool"))


def _file_type(kind: DType, widen: bool) -> np.dtype[Any]:
    if not _is_foreign(kind):
        return kind.numpy
    if widen:
        return np.dtype(np.complex64 if kind.parts == 2 else np.float32)
    return np.dtype(f"<u{kind.numpy.itemsize}")
