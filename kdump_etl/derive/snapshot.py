"""A lake as it stood at one moment, as SQL."""

import glob
import logging
from collections.abc import Collection, Iterable
from functools import cached_property
from threading import Lock

from kdump_etl.derive.literals import quote, values
from kdump_etl.derive.pieces import digest_of
from kdump_etl.derive.source import Content
from kdump_etl.lake.damage import LAKE_DAMAGED, find_damage
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.manifest import Damage, Manifest, StoredFile, read_manifests
from kdump_etl.tables.model import Table, no_rows, sql_type
from kdump_etl.tables.runs import PROBLEMS, RUNS

_log = logging.getLogger("kdump")


class Snapshot:
    """The committed files of every run. They stay readable for the grace period, whatever is loaded meanwhile."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        manifests, damaged = read_manifests(layout)
        self._manifests = {manifest.run_id: manifest for manifest in manifests}
        self.run_ids = {manifest.run_id for manifest in manifests if manifest.files_of(RUNS.name)}
        self._opened: set[StoredFile] = set()
        self._left_out: set[StoredFile] = set()
        self._damage: list[Damage] = []
        self._checking = Lock()
        for item in damaged:
            self._report(item)

    @property
    def state(self) -> str | None:
        return None if self._damage else self._digest

    @cached_property
    def _digest(self) -> str:
        return digest_of([(run_id, [file.digest for file in one.files]) for run_id, one in self._manifests.items()])

    def content(self, table: Table, run_id: str) -> Content:
        files = self._sound(self._manifests[run_id].files_of(table.name))
        return Content(" ".join(file.digest for file in files), sum(file.rows for file in files))

    def select(self, table: Table, run_ids: Collection[str] | None) -> str:
        owners = {file: manifest for manifest in self._of(run_ids) for file in manifest.files_of(table.name)}
        self._check({file: manifest for file, manifest in owners.items() if file not in self._opened}, fetch=True)
        self._opened.update(owners)
        return _read_parquet(table, [str(self._layout.root / file.path) for file in self._sound(owners)])

    def select_damage(self, run_ids: Collection[str] | None) -> str:
        """A run whose facts cannot be read could be any, so its damage is always told."""
        owners = {file: manifest for manifest in self._of(run_ids) for file in manifest.files}
        self._check({file: manifest for file, manifest in owners.items() if file not in self._opened}, fetch=False)
        told = [
            (item.run_id, "", LAKE_DAMAGED.code, LAKE_DAMAGED.severity, item.message)
            for item in self._damage
            if run_ids is None or item.run_id in run_ids or not self._is_known(item.run_id)
        ]
        rows = f" union all by name from {values(told)} damage (run_id, case_name, code, severity, message)"
        return no_rows(PROBLEMS) + (rows if told else "")

    def _is_known(self, run_id: str) -> bool:
        return run_id in self._manifests and self.content(RUNS, run_id).rows > 0

    def _of(self, run_ids: Collection[str] | None) -> list[Manifest]:
        return [manifest for run_id, manifest in self._manifests.items() if run_ids is None or run_id in run_ids]

    def _sound(self, files: Iterable[StoredFile]) -> list[StoredFile]:
        return [file for file in files if not self._left_out or file not in self._left_out]

    def _check(self, owners: dict[StoredFile, Manifest], *, fetch: bool) -> None:
        with self._checking:
            for file, problem in find_damage(self._layout, self._sound(owners), fetch=fetch).items():
                self._left_out.add(file)
                self._report(Damage(owners[file].run_id, f"{file.path} {problem}"))

    def _report(self, item: Damage) -> None:
        _log.warning("kdump: run %s is damaged, and its rows are incomplete: %s", item.run_id, item.message)
        self._damage.append(item)


def _read_parquet(table: Table, paths: list[str]) -> str:
    if not paths:
        return no_rows(table)
    # With the schema given, DuckDB need not open every file to plan a query, and fills a column that a file lacks.
    schema = ", ".join(
        f"'{column.name}': {{name: '{column.name}', type: '{sql_type(column.type)}', "
        f"default_value: {quote('') if column.name == 'job' else 'null'}}}"
        for column in table.columns
    )
    listed = ", ".join(quote(glob.escape(path)) for path in paths)
    return f"select * from read_parquet([{listed}], hive_partitioning = false, schema = map {{{schema}}})"
