"""Questions to a lake. A view is created when a query first needs it, and a stored one is read from its pieces."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

import duckdb
import pyarrow as pa

from kdump_etl.derive.conclusions import Conclusions
from kdump_etl.derive.database import Database, Result
from kdump_etl.errors import KdumpError

Params = Sequence[Any] | Mapping[str, Any] | None
_LISTS_VIEWS = re.compile(r"\b(show|pragma|information_schema|pg_catalog|duckdb_\w+)\b", re.IGNORECASE)


class Session:
    """Queries over one unchanging state of a lake."""

    def __init__(self, conclusions: Conclusions, run_ids: Collection[str] | None = None) -> None:
        #: Another state of the lake may take its place. Tables that the user created stay.
        self.conclusions = conclusions
        self._run_ids = run_ids

    @cached_property
    def _database(self) -> Database:
        return Database()

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        return self._database.connection

    def of_runs(self, run_ids: Collection[str]) -> "Session":
        """A session that opens only these runs. What it says of them is what the whole lake says, history included."""
        return Session(self.conclusions, frozenset(run_ids))

    def against(self, run_id: str, baseline: str) -> "Session":
        """A session of one run, which the rules judge as if it came right after the baseline."""
        return Session(self.conclusions.against(run_id, baseline), {run_id})

    def sql(self, query: str, params: Params = None) -> duckdb.DuckDBPyRelation:
        conclusions, database = self.conclusions, self._database
        named = conclusions.catalog.named_in(query)
        conclusions.prepare(named, self._run_ids)
        database.define(conclusions.statements(named, lambda name: conclusions.select(name, self._run_ids)))
        if _LISTS_VIEWS.search(query):  # The others need only their columns.
            empty = conclusions.statements(conclusions.catalog.reads, lambda name: conclusions.select(name, ()))
            database.define({name: text for name, text in empty.items() if not database.is_defined(name)})
        return database.connection.sql(query, params=params)

    def within_memory(self, work: Callable[[], Result]) -> Result:
        """Run what fetches from a relation, and again with more memory if the limit is too low."""
        return self._database.within_memory(work)

    def arrow(self, query: str, params: Params = None) -> pa.Table:
        return self.within_memory(lambda: self.sql(query, params).to_arrow_table())

    def rows(self, query: str, params: Params = None) -> list[dict[str, Any]]:
        def fetch() -> list[dict[str, Any]]:
            result = self.sql(query, params)
            names = result.columns
            return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

        return self.within_memory(fetch)

    def run_id(self, wanted: str | None) -> str:
        """The run that a command's RUN argument means: if there is none, the latest that is not in the future."""
        in_order = (
            "select run_id from runs"
            " order by not internal.is_in_future(started_at), started_at nulls first, internal.name_order(run_id)"
        )
        known = [row["run_id"] for row in self.rows(in_order)]
        if not known:
            raise KdumpError("the lake holds no runs; load some with `kdump ingest` or `kdump nightly`")
        if wanted is not None and wanted not in known:
            raise KdumpError(f"the lake has no run {wanted!r}; `kdump runs` lists them (the latest is {known[-1]!r})")
        return known[-1] if wanted is None else wanted
