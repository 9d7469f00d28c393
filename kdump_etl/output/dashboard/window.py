"""The lake as a notebook sees it. `$KDUMP_LAKE` names it, as for the commands."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from kdump_etl.derive.opening import open_session
from kdump_etl.derive.session import Session
from kdump_etl.lake.layout import Layout

_LARGE_TABLES = ("tensors", "tensor_values", "timestamps", "kernel_blocks", "memory_events")

_OPENED_RUNS = """
select run_id from internal.recent_runs($run, $count + if($with_history, (select history_runs from settings), 1))
"""
_SHOWN_RUNS = "create temp table shown_runs as from internal.recent_runs($run, $count)"


def lake_folder() -> Path:
    """Where the lake's files are read on this machine."""
    return Layout(os.environ.get("KDUMP_LAKE", "lake")).root


def open_lake() -> Session:
    """The lake as it is now."""
    return open_session(os.environ.get("KDUMP_LAKE", "lake"))


class Window:
    """The last runs of a series, up to a chosen one, which are the table `shown_runs(run_id, run_no, label)`.

    Tensors, timestamps and memory events of older runs are never opened, so a year costs what a month does.
    """

    def __init__(self, run_id: str, run_count: int, *, with_history: bool = False, keep: tuple[str, ...] = ()) -> None:
        """`with_history` also opens the runs that the first is judged by. `keep` names views to compute only once."""
        self.session = open_lake()
        params = {"run": run_id, "count": run_count}
        opened = [row["run_id"] for row in self.session.rows(_OPENED_RUNS, {**params, "with_history": with_history})]
        self._narrowing = ExitStack()
        self._narrowing.enter_context(self.session.narrowed(opened, _LARGE_TABLES))
        self.session.sql(_SHOWN_RUNS, params)
        self.session.keep(*keep)
        #: For the domain of an axis, so that a run that recorded nothing shows as a gap.
        self.labels = self.values("select label from shown_runs order by run_no")

    def sql(self, query: str, **params: Any) -> duckdb.DuckDBPyRelation:
        return self.session.sql(query, params or None)

    def frame(self, query: str, **params: Any) -> pl.DataFrame:
        return self.sql(query, **params).pl()

    def values(self, query: str, **params: Any) -> list[Any]:
        """The first column."""
        return [row[0] for row in self.sql(query, **params).fetchall()]
