"""The runs that a page shows."""

from typing import Any

import duckdb

from kdump_etl.derive.session import Session


class ShownRuns:
    """The last runs of a series, up to a chosen one, which are the table `shown_runs(run_id, run_no, label)`."""

    def __init__(self, lake: Session, run_id: str, run_count: int) -> None:
        shown = lake.arrow("from internal.recent_runs($1, $2) order by run_no", [run_id, run_count])
        #: Each run's label, oldest first.
        self.runs: dict[str, str] = {row["run_id"]: row["label"] for row in shown.to_pylist()}
        self.session = lake.of_runs(self.runs)
        self.session.connection.register("shown_runs", shown)

    def sql(self, query: str, **params: Any) -> duckdb.DuckDBPyRelation:
        return self.session.sql(query, params or None)

    def rows(self, query: str, **params: Any) -> list[dict[str, Any]]:
        return self.session.rows(query, params or None)

    def values(self, query: str, **params: Any) -> list[Any]:
        """The first column."""
        return [next(iter(row.values())) for row in self.rows(query, **params)]
