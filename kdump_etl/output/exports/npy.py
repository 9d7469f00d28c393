"""Stored tensors as `.npy` files, bit for bit."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from xxhash import xxh3_64_hexdigest

from kdump_etl.answers.comparison.diff import Filters
from kdump_etl.answers.comparison.sides import lake_holding, warn_of_damage
from kdump_etl.answers.tensor_values import Tensor, read_stretches, shape_of, stored_tensor
from kdump_etl.derive.opening import open_session
from kdump_etl.derive.scratch import scratch_session
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError
from kdump_etl.tensors.dtypes import DType, stored_type

_UNSAFE = re.compile(r"[^\w.-]+|^[.-]")
_MAX_NAME_BYTES = 180
_COLUMNS = "run_id, job, case_name, source, tensor_id, tensor_key, dtype, shape, numel, size_bytes, has_values"


def export(what: str | None, out: Path, lake: str, filters: Filters, *, widen: bool) -> tuple[list[Path], int]:
    """Write the tensors of a run, a tensor id or a path. Returns the files, and how many tensors had no values."""
    condition, patterns = filters.condition()
    with _chosen(what, lake) as (session, run_id, tensor_id):
        if what is None and _is_stored(session, str(out)):
            raise KdumpError(f"{str(out)!r} is the thing to export; add the output folder after it")
        query = f"""
            select {_COLUMNS} from tensors
            where run_id = $run and tensor_id = coalesce($tensor, tensor_id) and ({condition})
            order by job, case_name, execution_no
        """
        matching = session.rows(query, {"run": run_id, "tensor": tensor_id, **patterns})
        tensors, name = [tensor for tensor in matching if tensor["has_values"]], what or run_id
        if not matching:
            raise KdumpError(f"no tensor of {name} matches {filters}" if patterns else f"{name} holds no tensor")
        if not tensors:
            raise KdumpError(f"{name} has only statistics for these {len(matching):,} tensors, and no values")
        paths = _targets(tensors, out, widen)
        write_all(session.of_runs([run_id]), tensors, paths, widen=widen)
    return paths, len(matching) - len(tensors)


@contextmanager
def _chosen(what: str | None, lake: str) -> Iterator[tuple[Session, str, str | None]]:
    """A session, a run in it, and perhaps a tensor of that."""
    if what is not None and Path(what).exists() and not lake_holding(lake, [what]):
        with scratch_session({"path": [Path(what)]}) as session:
            warn_of_damage(session, {"path": what})
            yield session, "path", None
        return
    session = open_session(lake)
    if what is None or session.rows("from runs where run_id = ?", [what]):
        yield session, session.run_id(what), None
    elif session.rows("select 1 from internal.stored_tensors where tensor_id = ?", [what]):
        yield session, stored_tensor(session, what)["run_id"], what
    else:
        raise KdumpError(f"{what!r} is not a run, a tensor id or a path; `kdump runs` lists the runs")


def _is_stored(session: Session, name: str) -> bool:
    query = "select 1 from runs where run_id = $1 union all select 1 from internal.stored_tensors where tensor_id = $1"
    return bool(session.rows(query, [name]))


def _targets(tensors: Sequence[Tensor], out: Path, widen: bool) -> list[Path]:
    if out.suffix.lower() != ".npy" or out.is_dir():
        return [out / path for path in file_paths(tensors, widen=widen)]
    if len(tensors) > 1:
        raise KdumpError(
            f"{len(tensors):,} tensors do not fit in the one file {out}; give a folder, or choose one tensor with --key"
        )
    return [out]


def write_npy(session: Session, tensor_id: str, path: Path, *, widen: bool = False) -> None:
    """Write one tensor. A type that `.npy` lacks is written as unsigned integers that hold its bits, one element each;
    with `widen`, as the float32 or complex64 of the same value."""
    write_all(session, [stored_tensor(session, tensor_id)], [path], widen=widen)


def write_all(session: Session, tensors: Sequence[Tensor], paths: Sequence[Path], *, widen: bool = False) -> None:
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
                if widen and kind.is_foreign:
                    elements = kind.to_float64(elements).astype(np.float32)
                file.seek(starts[index] + first_idx * written.itemsize)
                file.write(elements.view(np.uint8).data)
            if is_last:
                partial.replace(path)


def file_paths(tensors: Sequence[Tensor], *, widen: bool = False) -> list[Path]:
    """A distinct path for each row of `tensors`: its job and case, its key, then its type if the file hides it."""
    paths: dict[str, Path] = {}
    for tensor in tensors:
        folder = Path(*(_safe(name) for name in f"{tensor['job']}/{tensor['case_name']}".split("/") if name))
        name = _safe(tensor["tensor_key"].removesuffix("#0").replace("/", ".").replace("#", ".") or "tensor")
        suffix = f".{tensor['dtype']}.npy" if stored_type(tensor["dtype"]).is_foreign and not widen else ".npy"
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


def _file_type(kind: DType, widen: bool) -> np.dtype[Any]:
    if widen and kind.is_foreign:
        return np.dtype(np.complex64 if kind.parts == 2 else np.float32)
    return kind.holder
