"""The lake as a notebook sees it. `$KDUMP_LAKE` names it, as for the commands."""

import os
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from kdump_etl.derive.opening import open_session
from kdump_etl.derive.session import Session
from kdump_etl.lake.layout import Layout


def lake_folder() -> Path:
    """Where the lake's files are read on this machine."""
    return Layout(os.environ.get("KDUMP_LAKE", "lake")).root


def open_lake() -> Session:
    """The lake as it is now."""
    return open_session(os.environ.get("KDUMP_LAKE", "lake"))


class ShownRuns:
    """The last runs of a series, up to a chosen one, which are the table `shown_runs(run_id, run_no, label)`."""

    def __init__(self, run_id: str, run_count: int) -> None:
        lake = open_lake()
        shown = lake.arrow("from internal.recent_runs($1, $2) order by run_no", [run_id, run_count])
        self.session = lake.of_runs(shown["run_id"].to_pylist())
        self.session.connection.register("shown_runs", shown)
        #: For the domain of an axis, so that a run that recorded nothing shows as a gap.
        self.labels = shown["label"].to_pylist()

    def sql(self, query: str, **params: Any) -> duckdb.DuckDBPyRelation:
        return self.session.sql(query, params or None)

    def frame(self, query: str, **params: Any) -> pl.DataFrame:
        return self.sql(query, **params).pl()

    def values(self, query: str, **params: Any) -> list[Any]:
        """The first column."""
        return [row[0] for row in self.sql(query, **params).fetchall()]
