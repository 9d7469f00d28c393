"""Changing one run: take its lock, stage files, publish the manifest. Readers take no lock."""

import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
from filelock import FileLock

from kdump_etl.errors import KdumpError
from kdump_etl.lake import files
from kdump_etl.lake.damage import damage
from kdump_etl.lake.disk import sync
from kdump_etl.lake.layout import Layout, run_folder, run_key
from kdump_etl.lake.manifest import DamagedManifestError, Manifest, StoredFile, read_manifest
from kdump_etl.lake.writer import StagedWriter
from kdump_etl.options import GRACE_S
from kdump_etl.tables import TABLES
from kdump_etl.tables.model import Table


@contextmanager
def locked(layout: Layout, key: str) -> Iterator[Path]:
    """Hold a run's lock, and give an empty staging folder. The system frees the lock if the process dies."""
    staging = layout.staging(key)
    with FileLock(layout.lock(key)):
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True, exist_ok=True)
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def transaction(layout: Layout, run_id: str, *, afresh: bool = False) -> Iterator["Transaction"]:
    """Nothing changes unless `commit` is called. With `afresh`, the run starts again from no rows and no facts."""
    with locked(layout, run_key(run_id)) as staging:
        try:
            stored = read_manifest(layout.manifest(run_key(run_id)))
        except DamagedManifestError as error:
            if not afresh:
                raise KdumpError(f"{error}; restore it, or load the run again with --replace") from None
            stored = None
        yield Transaction(layout, run_id, staging, stored, afresh=afresh)


class Transaction:
    def __init__(self, layout: Layout, run_id: str, staging: Path, stored: Manifest | None, *, afresh: bool) -> None:
        self.layout, self.staging = layout, staging
        self.is_new = stored is None
        self._published = set(stored.files if stored else ())
        self.manifest = stored or Manifest(run_id)
        if afresh:
            self.manifest = Manifest(run_id, retired=self.manifest.retired)

    def path(self, file: StoredFile) -> Path:
        return (self.layout.root if file in self._published else self.staging) / file.path

    def row_groups(self, file: StoredFile) -> Iterator[pa.Table]:
        if file in self._published and (problem := damage(self.path(file), file, thorough=True)):
            raise KdumpError(f"{self.path(file)} {problem}; restore it, or load the run again with --replace")
        if file.table not in TABLES:
            raise KdumpError(f"{self.path(file)} is of a table that this kdump does not know: upgrade kdump")
        return files.row_groups(self.path(file), TABLES[file.table])

    def rows(self, table: Table, among: list[StoredFile] | None = None) -> list[dict[str, Any]]:
        """The rows of a small table as they would be committed, or those in some of its files."""
        wanted = [file for file in (self.manifest.files if among is None else among) if file.table == table.name]
        return [row for file in wanted for group in self.row_groups(file) for row in group.to_pylist()]

    def add(self, staged: list[StoredFile]) -> None:
        self.manifest.files += staged

    def add_rows(self, table: Table, rows: list[dict[str, Any]]) -> None:
        with StagedWriter(self.staging) as writer:
            writer.write(table, pa.Table.from_pylist(rows, table.schema))
            self.add(writer.finish())

    def remove(self, unwanted: Collection[StoredFile]) -> None:
        self.manifest.files = [file for file in self.manifest.files if file not in unwanted]

    def remove_inputs(self, file_ids: set[str | None], among: list[StoredFile]) -> None:
        """Rewrite those of the files that hold rows of these inputs, without them."""
        for file in among:
            if damage(self.path(file), file, thorough=False) or files.file_ids(self.path(file)) & file_ids:
                with StagedWriter(self.staging) as writer:
                    for rows in self.row_groups(file):
                        writer.write(TABLES[file.table], files.without(rows, file_ids))
                    self.remove({file})
                    self.add(writer.finish())

    def commit(self, started_at: datetime | None, *, grace_s: float = GRACE_S) -> None:
        """File the staged Parquet under the run's date, then publish. A crash before that leaves only orphans."""
        manifest, root, now = self.manifest, self.layout.root, time.time()
        folders: set[Path] = set()
        for index, file in enumerate(manifest.files):
            if file not in self._published:
                filed = Path(run_folder(file.table, manifest.run_id, started_at), file.path)
                (root / filed).parent.mkdir(parents=True, exist_ok=True)
                self.path(file).replace(root / filed)
                manifest.files[index] = replace(file, path=filed.as_posix())
                folders.update(filed.parents)
        for folder in folders:
            sync(root / folder)
        manifest.retired |= {file.path: now for file in self._published - set(manifest.files)}
        expired = [path for path, since in manifest.retired.items() if now - since >= grace_s]
        manifest.retired = {path: since for path, since in manifest.retired.items() if now - since < grace_s}
        manifest.publish(self.layout.manifest(run_key(manifest.run_id)))
        self._published = set(manifest.files)
        for path in expired:
            with suppress(OSError):  # The commit stands; what is left is an orphan for `compact`.
                (root / path).unlink()
