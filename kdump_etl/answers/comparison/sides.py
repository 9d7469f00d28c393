"""What the two arguments of `kdump diff` stand for: runs of the lake, or paths, loaded for the moment."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from kdump_etl.answers.comparison.diff import Filters, Sides
from kdump_etl.derive.opening import open_session
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError
from kdump_etl.wording import terminal_text

if TYPE_CHECKING:
    from kdump_etl.answers.comparison.bare import Reading

_log = logging.getLogger("kdump")
_DUMP_KINDS = ["operator_dump", "kernel_dump", "statistics_csv", "msprobe", "npy", "pt", "safetensors"]
_OP_NAMES = ("op_name", "coalesce(nullif(original_op_name, ''), op_name)")


@contextmanager
def opened(a: str, b: str, lake: str, dtype: str | None, shape: str | None) -> Iterator[tuple[Session, Sides]]:
    """A session that holds both. Names that are both runs and paths mean the runs."""
    session = lake_holding(lake, [a, b])
    if session is None:
        from kdump_etl.answers.comparison.bare import Reading  # Comparing runs needs no decoder.

        with _loaded(Path(a), Path(b), Reading.parse(dtype, shape)) as loaded:
            yield loaded
    elif dtype or shape:
        raise KdumpError("--dtype and --shape describe a file of raw values; they cannot be used with a run")
    else:
        yield session.of_runs([a, b]), Sides(a, b, a, b)


def lake_holding(lake: str, names: list[str]) -> Session | None:
    """The lake if it has runs of all these names, or None if they are all paths."""
    absent = [name for name in names if not Path(name).exists()]
    try:
        session = open_session(lake)
    except KdumpError as error:
        if absent:
            raise KdumpError(f"{absent[0]!r} is not a file or folder, and {error}") from None
        return None
    runs = {row["run_id"] for row in session.rows("select run_id from runs")}
    if runs.issuperset(names):
        return session
    if unknown := [name for name in absent if name not in runs]:
        raise KdumpError(f"{unknown[0]!r} is not a file, a folder, or a run of {lake}; `kdump runs` lists the runs")
    if absent:
        raise KdumpError(
            f"the run {absent[0]!r} cannot be compared with a path; load the path first with `kdump ingest`"
        )
    return None


def warn_of_damage(session: Session, names: dict[str, str]) -> None:
    """Say which runs lost data, since a tensor that was never read cannot differ."""
    query = """
        select run_id, count(*) as count, min(concat_ws(': ', source, message)) as example
        from problems where severity = 'error' and run_id in ? group by run_id order by run_id
    """
    for row in session.rows(query, [list(names)]):
        more = f" (and {row['count'] - 1:,} more problems)" if row["count"] > 1 else ""
        _log.warning("%s", terminal_text(f"kdump: {names[row['run_id']]} is damaged: {row['example']}{more}"))


def damaged_dump(session: Session, sides: Sides, filters: Filters) -> str | None:
    """A file of the compared cases that may have held more tensors than could be read."""
    condition, patterns = Filters(case=filters.case, job=filters.job).condition()
    query = f"""
        select min(source) as source from files
        where run_id in ($run_a, $run_b) and status in ('partial', 'failed')
            and (kind is null or kind in $kinds and ({condition}))
    """
    [found] = session.rows(query, {"run_a": sides.run_a, "run_b": sides.run_b, "kinds": _DUMP_KINDS} | patterns)
    return found["source"]


@contextmanager
def _loaded(a: Path, b: Path, reading: "Reading") -> Iterator[tuple[Session, Sides]]:
    from kdump_etl.answers.comparison.bare import as_npy, is_bare
    from kdump_etl.derive.scratch import scratch_session

    given = {"a": a, "b": b}
    bare = [run for run, path in given.items() if is_bare(path, reading)]
    if not bare and (reading.kind or reading.shape is not None):
        raise KdumpError(f"--dtype and --shape describe a file of raw values, but neither {a} nor {b} is such a file")
    with TemporaryDirectory(prefix="kdump-") as folder:
        paths = {run: as_npy(path, reading, Path(folder, run)) if run in bare else path for run, path in given.items()}
        with scratch_session({run: [path] for run, path in paths.items()}) as session:
            yield session, _sides_of_paths(session, given)


def _sides_of_paths(session: Session, paths: dict[str, Path]) -> Sides:
    """Like things pair by key. Failing that, arrays are goldens: they are the reference, whichever came first."""
    query = """
        select
            run_id, bool_and(internal.is_saved_array(origin)) as is_arrays, bool_and(is_golden is true) as is_golden,
            count(distinct file_id) as file_count, count(*) as tensor_count, count(distinct op_name) as name_count
        from internal.stored_tensors group by run_id
    """
    found = {row["run_id"]: row for row in session.rows(query)}
    if len(found) < len(paths):
        empty = next(path for run, path in paths.items() if run not in found)
        warn_of_damage(session, {run: str(path) for run, path in paths.items()})
        raise KdumpError(f"{empty} holds no tensor; `kdump show` says what is in it")
    a, b = sorted(paths, key=lambda run: (not found[run]["is_arrays"], not found[run]["is_golden"]))
    names = str(paths[a]), str(paths[b])
    is_one_file = found[a]["file_count"] == 1 and paths[a].is_file()
    has_names = found[a]["name_count"] > 1
    if is_one_file and found[a]["is_arrays"] and found[b]["file_count"] == 1:
        by_name = has_names or (found[b]["name_count"] > 1 and _share(session, "internal.pair_name(op_name)"))
        return Sides(a, b, *names, f"internal.loose_pairs($run_a, $run_b, {by_name})")
    if _share(session, "job, case_name, tensor_key"):
        return Sides("a", "b", str(paths["a"]), str(paths["b"]))
    if not (found[a]["is_arrays"] or (is_one_file and found[b]["file_count"] == 1)):
        return _unscoped_sides(paths, [run for run in paths if found[run]["file_count"] == 1])
    by_name = (
        has_names
        or found[a]["file_count"] > 1
        or (found[b]["file_count"] > 1 and any(_share(session, f"internal.pair_name({name})") for name in _OP_NAMES))
    )
    return Sides(a, b, *names, f"internal.loose_pairs($run_a, $run_b, {by_name})")


def _unscoped_sides(paths: dict[str, Path], single_files: list[str]) -> Sides:
    """A single dump is looked up in a folder, whose other tensors are then of no interest."""
    _log.warning(
        "kdump: the two sides share no tensor key, so kdump pairs tensors without their job, case, rank, device, "
        "model and step"
    )
    wanted = f"{single_files[0]} is not null" if len(single_files) == 1 else "true"
    pairing = f"(from internal.unscoped_pairs($run_a, $run_b) where {wanted})"
    return Sides("a", "b", str(paths["a"]), str(paths["b"]), pairing)


def _share(session: Session, columns: str) -> bool:
    """Whether a tensor of each run agrees in these."""
    return bool(session.rows(f"select 1 from tensors group by {columns} having count(distinct run_id) = 2 limit 1"))
