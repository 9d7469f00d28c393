"""Questions to a lake. A view is created when a query first needs it, and a stored one is read from its pieces."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

import duckdb
import pyarrow as pa

from kdump_etl.derive.conclusions import Conclusions
from kdump_etl.derive.database import Database, Result, despite_lost_files
from kdump_etl.errors import KdumpError

Params = Sequence[Any] | Mapping[str, Any] | None
_LISTS_VIEWS = re.compile(r"\b(show|pragma|information_schema|pg_catalog|duckdb_\w+)\b", re.IGNORECASE)
_CREATES = re.compile(r"""\b(?:view|macro|function)\s+(?:if\s+not\s+exists\s+)?(?:[\w"]+\.)*"?(\w+)""", re.IGNORECASE)


class Session:
    """Queries over one unchanging state of a lake."""

    def __init__(self, conclusions: Conclusions, run_ids: Collection[str] | None = None) -> None:
        #: Another state of the lake may take its place. The user's own tables stay, and their views follow it.
        self.conclusions = conclusions
        self._run_ids = run_ids
        #: Each view or macro that a query created, with the words of that query.
        self._created: dict[str, set[str]] = {}
        self._last_named: set[str] = set()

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
        return self._ready_for(query).sql(query, params=params)

    def within_memory(self, work: Callable[[], Result]) -> Result:
        """Run what fetches from the last relation; again if the memory limit is too low, or a pack was deleted."""
        try:
            return self._database.within_memory(work)
        except duckdb.IOException:

            def afresh() -> Result:
                self._define(self._last_named)
                return self._database.within_memory(work)

            return despite_lost_files(afresh)

    def arrow(self, query: str, params: Params = None) -> pa.Table:
        return self.within_memory(lambda: self.sql(query, params).to_arrow_table())

    def rows(self, query: str, params: Params = None) -> list[dict[str, Any]]:
        def fetch() -> list[dict[str, Any]]:
            # A relation would bind the query twice, and binding is most of what a small query costs.
            result = self._ready_for(query).execute(query, params)
            names = [name for name, *_ in result.description]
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

    def _ready_for(self, query: str) -> duckdb.DuckDBPyConnection:
        """The connection, with the views that the query reads."""
        conclusions, database = self.conclusions, self._database
        self._last_named = self._named_in(query)
        self._define(self._last_named)
        if _LISTS_VIEWS.search(query):  # The others need only their columns.
            empty = conclusions.statements(conclusions.catalog.reads, lambda name: conclusions.select(name, ()))
            database.define({name: text for name, text in empty.items() if not database.is_defined(name)})
        return database.connection

    def _named_in(self, query: str) -> set[str]:
        """Our views that it may read, also through the user's own."""
        words = set(re.findall(r"\w+", query.lower()))
        self._created |= {name.lower(): set(words) for name in _CREATES.findall(query)}
        while more := set().union(*(self._created.get(word, ()) for word in words)) - words:
            words |= more
        return self.conclusions.catalog.named_in(" ".join(words))

    def _define(self, names: Collection[str]) -> None:
        conclusions = self.conclusions
        conclusions.prepare(names, self._run_ids)
        self._database.define(conclusions.statements(names, lambda name: conclusions.select(name, self._run_ids)))
