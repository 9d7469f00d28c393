"""The public Python calls."""

import os
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from kdump_etl.derive.opening import conclusions_of
from kdump_etl.derive.scratch import scratch_session
from kdump_etl.derive.session import Params, Session
from kdump_etl.errors import KdumpError
from kdump_etl.intake.runs import root_name, runs_of
from kdump_etl.lake.layout import TEAM_FILES, Layout
from kdump_etl.lake.team_files import config_folder
from kdump_etl.load.many import load_runs
from kdump_etl.load.progress import Progress
from kdump_etl.load.result import RunResult
from kdump_etl.options import Limits, LoadOptions
from kdump_etl.tables import TABLES

if TYPE_CHECKING:
    from numpy.typing import NDArray

PathLike = str | os.PathLike[str]


def decode(path: PathLike, *, log_level: str = "warning", values: str = "all") -> dict[str, pa.Table]:
    """Every table of a file, folder or archive, by name, with no lake. A table with no rows is there, empty."""
    options = LoadOptions(log_level=log_level, values=values)
    with scratch_session({root_name(Path(path)): [Path(path)]}, options) as session:
        return {name: session.arrow(table.in_file_order) for name, table in TABLES.items() if table.public}


def arrays(path: PathLike) -> dict[str, "NDArray[Any]"]:
    """The tensors of a file, folder or archive, bit for bit and in order, with no lake.

    The keys are the names that a `.pt`, `.safetensors` or `.npz` gives, else each tensor's case and `tensor_key`.
    """
    from kdump_etl.answers.file_arrays import arrays_of

    return arrays_of(Path(path))


def ingest(
    paths: PathLike | Iterable[PathLike],
    lake: PathLike,
    *,
    run_id: str | None = None,
    run_pattern: str | None = None,
    started_at: str | date | None = None,
    suite: str | None = None,
    branch: str | None = None,
    commit: str | None = None,
    cann: str | None = None,
    soc: str | None = None,
    host: str | None = None,
    tz: str | None = None,
    url: str | None = None,
    repository: str | None = None,
    labels: Mapping[str, str] | None = None,
    case_pattern: str | None = None,
    job_pattern: str | None = None,
    attempt: int | None = None,
    log_level: str | None = None,
    values: str | None = None,
    replace: bool = False,
    jobs: int | None = None,
    max_unpacked_bytes: int = Limits.max_unpacked_bytes,
    max_nesting: int = Limits.max_nesting,
    max_files: int = Limits.max_files,
    max_line_bytes: int = Limits.max_line_bytes,
    max_records: int = Limits.max_records,
) -> list[RunResult]:
    """Load runs as `kdump ingest` does; the arguments are its flags.

    Each result has `run_id`, `status`, `files_loaded`, `files_skipped` and `files_damaged`. Damage is a row in
    `problems`. If a run cannot be loaded, the others are, and then `KdumpError` says why.
    """
    options = LoadOptions.among(locals())
    given = map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths)
    runs = runs_of(given, run_id=run_id, run_pattern=run_pattern)
    results = load_runs(runs, Layout.create(lake), options, Progress(), jobs)
    if errors := [f"{result.run_id}: {result.error}" for result in results if result.error]:
        raise KdumpError("; ".join(errors))
    return results


class Lake:
    """The tables and views of a lake: a folder, or `s3://bucket/prefix`. Each call sees what is committed by then."""

    def __init__(self, dir: PathLike) -> None:
        self._layout = Layout.existing(dir)
        self._state = self._current_state()
        self._session = Session(conclusions_of(self._layout))

    def __repr__(self) -> str:
        return f"Lake({self._layout.address!r})"

    def sql(self, query: str, params: Params = None) -> duckdb.DuckDBPyRelation:
        """Run a query. `params` fills `?` from a sequence, or `$name` from a mapping."""
        return self._fresh().sql(query, params)

    def tensor(self, tensor_id: str) -> "NDArray[Any]":
        """A tensor's values, bit for bit, in its logical shape."""
        from kdump_etl.answers.tensor_values import read_tensor

        session = self._fresh()
        if self._layout.store.is_remote:  # Or the values of every run would be downloaded.
            owners = session.rows("select run_id from internal.stored_tensors where tensor_id = ?", [str(tensor_id)])
            session = session.of_runs([row["run_id"] for row in owners])
        return read_tensor(session, tensor_id)

    def _current_state(self) -> object:
        folder = config_folder(self._layout.root)
        return self._layout.state(), {
            path: path.read_bytes() for path in map(folder.joinpath, TEAM_FILES) if path.exists()
        }

    def _fresh(self) -> Session:
        if (state := self._current_state()) != self._state:
            self._session.conclusions = conclusions_of(self._layout)
            self._state = state
        return self._session
