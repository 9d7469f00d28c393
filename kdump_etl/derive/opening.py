"""A lake as it stood at one moment, as SQL."""

import glob
import logging
from collections.abc import Collection
from pathlib import Path

from kdump_etl.derive.literals import quote
from kdump_etl.derive.session import Session
from kdump_etl.derive.settings import read_settings
from kdump_etl.lake.damage import LAKE_DAMAGED, find_damage
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.manifest import Damage, Manifest, StoredFile, read_manifests
from kdump_etl.tables import TABLES
from kdump_etl.tables.model import Table, no_rows, sql_type
from kdump_etl.tables.runs import PROBLEMS

_log = logging.getLogger("kdump")


class Snapshot:
    """The committed files of every run. They stay readable for the grace period, whatever is loaded meanwhile."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._fetched: set[StoredFile] = set()
        self._damaged: set[StoredFile] = set()
        self._damage: list[Damage] = []
        self._manifests, damaged = read_manifests(layout)
        for item in damaged:
            self._leave_out(item)

    def select(self, table: Table, run_ids: Collection[str] | None) -> str:
        """The SELECT that reads a stored table, of some runs or of all."""
        manifests = [manifest for manifest in self._manifests if run_ids is None or manifest.run_id in run_ids]
        sound = self._sound(manifests, {table.name}, fetch=True)
        rows = _read_parquet(table, [str(self._layout.root / file.path) for file in sound])
        if table is not PROBLEMS:
            return rows
        self._sound(manifests, TABLES, fetch=False)
        return rows + "".join(
            f" union all by name select {quote(item.run_id)} as run_id, '' as case_name, {quote(LAKE_DAMAGED.code)} as "
            f"code, {quote(LAKE_DAMAGED.severity)} as severity, {quote(item.message)} as message"
            for item in self._damage
            if run_ids is None or item.run_id in run_ids
        )

    def _sound(self, manifests: list[Manifest], tables: Collection[str], *, fetch: bool) -> list[StoredFile]:
        files = {file: one.run_id for one in manifests for file in one.files if file.table in tables}
        unknown = files.keys() - self._fetched - self._damaged
        for file, problem in find_damage(self._layout, unknown, fetch=fetch).items():
            self._damaged.add(file)
            self._leave_out(Damage(files[file], f"{file.path} {problem}"))
        if fetch:
            self._fetched |= unknown
        return [file for file in files if file not in self._damaged]

    def _leave_out(self, item: Damage) -> None:
        _log.warning("kdump: run %s is damaged, and its rows are incomplete: %s", item.run_id, item.message)
        self._damage.append(item)


def _read_parquet(table: Table, paths: list[str]) -> str:
    if not paths:
        return no_rows(table)
    # With the schema given, DuckDB need not open every file to plan a query, and a column that a file lacks is null.
    schema = ", ".join(
        f"'{column.name}': {{name: '{column.name}', type: '{sql_type(column.type)}', default_value: null}}"
        for column in table.columns
    )
    listed = ", ".join(quote(glob.escape(path)) for path in paths)
    return f"select * from read_parquet([{listed}], hive_partitioning = false, schema = map {{{schema}}})"


def open_session(lake: str | Path) -> Session:
    """Queries over the lake as it is now."""
    layout = Layout.existing(lake)
    return Session(Snapshot(layout).select, read_settings(layout.settings))
