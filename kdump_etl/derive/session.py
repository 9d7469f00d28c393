"""A DuckDB connection that creates each table and view when a query first needs it."""

import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb
import pyarrow as pa

from kdump_etl.derive import catalog
from kdump_etl.derive.literals import quote
from kdump_etl.derive.settings import DEFAULTS, Values, settings_select
from kdump_etl.errors import KdumpError
from kdump_etl.tables import TABLES
from kdump_etl.tables.model import Table
from kdump_etl.tables.runs import RUNS

Params = Sequence[Any] | Mapping[str, Any] | None
#: Gives the SELECT that reads a stored table, of some runs or (None) of all.
Reader = Callable[[Table, Collection[str] | None], str]


class Session:
    """Queries over one unchanging state of a lake."""

    def __init__(self, reader: Reader, settings: Values = DEFAULTS) -> None:
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                # On plans as deep as that of `regressions`, this pass takes longer than all the rest of the query.
                "disabled_optimizers": "projection_pullup",
                # DuckDB would spill into the working directory, which may be read-only.
                "temp_directory": str(Path(tempfile.gettempdir(), f"kdump-spill-{uuid4().hex}")),
            }
        )
        self.connection.execute(
            "set global TimeZone = 'UTC'; set enable_progress_bar = false; set parquet_metadata_cache = true;"
            "create schema internal"
        )
        self.read_from(reader, settings)

    def read_from(self, reader: Reader, settings: Values) -> None:
        """Move to another state of the lake. Tables that the user created stay."""
        self._reader, self._settings = reader, settings
        self._created: set[str] = set()
        self._kept: set[str] = set()

    def _switch(self, reader: Reader, tables: Collection[str]) -> None:
        """Read these tables another way. What does not depend on them stays as it is."""
        self._reader = reader
        stale = {catalog.STORED + name for name in tables}
        self._created = {name for name in self._created if stale.isdisjoint(catalog.in_order({name}))}
        self._kept &= self._created

    @contextmanager
    def narrowed(self, run_ids: Collection[str], tables: Collection[str] = TABLES) -> Iterator["Session"]:
        """Meanwhile these stored tables hold only these runs, and the files of the others are not opened."""
        whole = self._reader

        def reader(table: Table, asked: Collection[str] | None) -> str:
            if table.name not in tables:
                return whole(table, asked)
            return whole(table, set(run_ids) if asked is None else set(run_ids) & set(asked))

        self._switch(reader, tables)
        try:
            yield self
        finally:
            self._switch(whole, tables)

    def sql(self, query: str, params: Params = None) -> duckdb.DuckDBPyRelation:
        for name in catalog.in_order(catalog.named_in(query)):
            if name not in self._created:
                self.connection.execute(self._statement(name))
                self._created.add(name)
        return self.connection.sql(query, params=params)

    def arrow(self, query: str, params: Params = None) -> pa.Table:
        return self.sql(query, params).to_arrow_table()

    def rows(self, query: str, params: Params = None) -> list[dict[str, Any]]:
        result = self.sql(query, params)
        names = result.columns
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def keep(self, *names: str, run_ids: Collection[str] | None = None) -> None:
        """Compute these views once and hold their rows, or those of some runs, for a caller that reads them often."""
        where = "" if run_ids is None else f" where run_id in [{', '.join(map(quote, run_ids))}]::varchar[]"
        for name in catalog.in_order(set(names)):
            if name in names and name not in self._kept:
                held = "internal.kept_" + name.replace(".", "_")
                self.sql(f"create or replace table {held} as from {name}{where}")
                self.connection.execute(f"create or replace view {name} as from {held}")
                self._kept.add(name)

    def run_id(self, wanted: str | None) -> str:
        """The run that a command's RUN argument means: the latest if there is none."""
        in_order = "select run_id from runs order by started_at nulls first, internal.name_order(run_id)"
        known = [row["run_id"] for row in self.rows(in_order)]
        if not known:
            raise KdumpError("the lake holds no runs; load some with `kdump ingest` or `kdump nightly`")
        if wanted is not None and wanted not in known:
            raise KdumpError(f"the lake has no run {wanted!r}; `kdump runs` lists them (the latest is {known[-1]!r})")
        return known[-1] if wanted is None else wanted

    def script(self) -> Iterator[str]:
        """The statements that give any DuckDB client the same tables and views."""
        yield "create schema if not exists internal"
        yield from map(self._statement, catalog.in_order(catalog.all_names()))

    def _statement(self, name: str) -> str:
        if name == "settings":
            return _view("settings", settings_select(self._settings))
        if name.startswith(catalog.STORED):
            table = TABLES[name.removeprefix(catalog.STORED)]
            rows = self._reader(table, None)
            # Nearly every view reads `runs`, which has a file per row: open those once.
            return f"create or replace table {name} as {rows}" if table is RUNS else _view(name, rows)
        definition = catalog.definitions()[name]
        if definition.kind == "view":
            return _view(name, definition.statement.removeprefix(f"create view {name} as"))
        return definition.statement.replace("create", "create or replace", 1)


def _view(name: str, select: str) -> str:
    """Bound when it is read. Binding at creation would bind all that lies below it, again for each view above."""
    return f"create or replace view {name} with (defer_binding) as {select}"
