"""Changing one run: take its lock, stage files, publish the manifest. Readers take no lock."""

import shutil
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar
from uuid import uuid4

import pyarrow as pa
from filelock import FileLock

from kdump_etl.errors import KdumpError
from kdump_etl.lake import files
from kdump_etl.lake.damage import find_damage
from kdump_etl.lake.disk import make_folder, share, shared_rights
from kdump_etl.lake.layout import Layout, run_folder, run_key
from kdump_etl.lake.manifest import Manifest, StoredFile, read_head
from kdump_etl.lake.publishing import OvertakenError, publish, tries
from kdump_etl.lake.store import StoreError
from kdump_etl.lake.writer import StagedWriter
from kdump_etl.options import GRACE_S
from kdump_etl.tables import TABLES
from kdump_etl.tables.model import Table

T = TypeVar("T")
#: What was uploaded stays in the cache if it is this small: the verdict will read it.
_CACHED_BYTES = 8 << 20
#: Each holds one row group in memory.
_REWRITES_AT_ONCE = 2


@contextmanager
def locked(layout: Layout, key: str) -> Iterator[Path]:
    """Hold a run's lock, and give an empty staging folder. The system frees the lock if the process dies."""
    lock = layout.lock(key)
    make_folder(lock.parent)
    rights = shared_rights(lock.parent) & 0o066
    with FileLock(lock, mode=0o600 | rights) if rights else FileLock(lock):
        share(lock)
        for abandoned in layout.staging.glob(f"{key}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        staging = layout.staging / f"{key}.{uuid4().hex[:8]}"  # What another user abandoned may not be ours to delete.
        make_folder(staging)
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def transaction(layout: Layout, run_id: str, *, afresh: bool = False) -> Iterator["Transaction"]:
    """Nothing changes unless `commit` is called. With `afresh`, the run starts again from no rows and no facts."""
    with locked(layout, run_key(run_id)) as staging:
        yield Transaction(layout, run_id, staging, afresh=afresh)


class Transaction:
    """The lock of a bucket's run holds on this machine only, so work on it goes through `retrying`."""

    def __init__(self, layout: Layout, run_id: str, staging: Path, *, afresh: bool = False) -> None:
        self.layout, self.staging = layout, staging
        self._run_id, self._key, self._afresh = run_id, run_key(run_id), afresh
        #: By name in the store: the staged files that were put there.
        self._filed: dict[str, Path] = {}
        self._begin()

    def _begin(self) -> None:
        self.head = read_head(self.layout, self._key)
        if self.head.damage and not self._afresh:
            raise KdumpError(f"{self.head.damage}; restore it, or load the run again with --replace")
        stored = self.head.manifest
        self.is_new = stored is None
        self._published = set(stored.files if stored else ())
        self.manifest = deepcopy(stored) or Manifest(self._run_id)
        if self._afresh:
            self.manifest = Manifest(self._run_id, retired=self.manifest.retired)

    def retrying(self, work: Callable[[], T]) -> T:
        """Do it again, from the run as it then is, whenever another machine commits first."""
        for count in tries():
            if count:
                self._begin()
            with suppress(OvertakenError):
                return work()
        raise AssertionError("`tries` raises when it ends")

    def path(self, file: StoredFile) -> Path:
        return self.layout.root / file.path if file in self._published else self.staging / PurePosixPath(file.path).name

    def require(self, wanted: Collection[StoredFile]) -> None:
        """Have these files here, and sound."""
        for file, problem in find_damage(self.layout, self._published.intersection(wanted), thorough=True).items():
            if read_head(self.layout, self._key).version != self.head.version:
                raise OvertakenError
            raise KdumpError(f"{self.layout}/{file.path} {problem}; restore it, or load the run again with --replace")

    def row_groups(self, file: StoredFile) -> Iterator[pa.Table]:
        self.require([file])
        if file.table not in TABLES:
            raise KdumpError(f"{self.path(file)} is of a table that this kdump does not know: upgrade kdump")
        return files.row_groups(self.path(file), TABLES[file.table])

    def read(self, table: Table, among: list[StoredFile] | None = None) -> pa.Table:
        """A small table as it would be committed, or the rows in some of its files."""
        wanted = [file for file in (self.manifest.files if among is None else among) if file.table == table.name]
        self.require(wanted)
        groups = [group for file in wanted for group in self.row_groups(file)]
        return pa.concat_tables(groups) if groups else table.schema.empty_table()

    def rows(self, table: Table, among: list[StoredFile] | None = None) -> list[dict[str, Any]]:
        return self.read(table, among).to_pylist()

    def add(self, staged: list[StoredFile]) -> None:
        self.manifest.files += staged

    def accept(self, filed: list[StoredFile]) -> None:
        """These files of the manifest lie in the store already, each under its `destination`."""
        self._published |= set(filed)

    def add_rows(self, table: Table, rows: list[dict[str, Any]]) -> None:
        with StagedWriter(self.staging) as writer:
            writer.write(table, pa.Table.from_pylist(rows, table.schema))
            self.add(writer.finish())

    def remove(self, unwanted: Collection[StoredFile]) -> None:
        self.manifest.files = [file for file in self.manifest.files if file not in unwanted]

    def remove_inputs(self, file_ids: set[str | None], among: list[StoredFile]) -> None:
        """Rewrite those of the files that hold rows of these inputs, without them."""
        self.require(find_damage(self.layout, self._published.intersection(among)))
        self.rewrite(file_ids, among, lambda rows: files.without(rows, file_ids))

    def rewrite(
        self, file_ids: Collection[str | None], among: list[StoredFile], edit: Callable[[pa.Table], pa.Table]
    ) -> None:
        """Replace those of the files that hold rows of these inputs by copies, with each row group edited."""

        def rewritten(file: StoredFile) -> list[StoredFile]:
            with StagedWriter(self.staging) as writer:
                for rows in self.row_groups(file):
                    writer.write(TABLES[file.table], edit(rows))
                return writer.finish()

        outdated = [file for file in among if any(key in file_ids for key in files.file_ids(self.path(file)))]
        with ThreadPoolExecutor(_REWRITES_AT_ONCE) as threads:
            staged = [file for written in threads.map(rewritten, outdated) for file in written]
        self.remove(set(outdated))
        self.add(staged)

    def destination(self, file: StoredFile, started_at: datetime | None) -> str:
        """A staged file's name in the store. After a search for orphans it is another, as the old may be deleted."""
        folder, _, name = file.path.rpartition("/")
        name = ".".join(filter(None, (name.partition(".")[0], self.head.sweep, "parquet")))
        return f"{folder or run_folder(file.table, self._run_id, started_at)}/{name}"

    def confirm(self) -> None:
        """In place of a commit, where the run is as it should be. A killed loader may have left it so, unfinished."""
        if self.head.is_contested:
            self.head = publish(self.layout, self._key, self.head, self.head.manifest, sweep=self.head.sweep)

    def commit(self, started_at: datetime | None, *, grace_s: float = GRACE_S) -> None:
        """File the staged Parquet under the run's date, then publish. A crash before that leaves only orphans."""
        manifest, store = self.manifest, self.layout.store
        staged = {file: self.destination(file, started_at) for file in manifest.files if file not in self._published}
        unfiled = {name: self.path(file) for file, name in staged.items() if name not in self._filed}
        store.put(unfiled)
        self._filed |= unfiled
        manifest.files = [replace(file, path=staged.get(file, file.path)) for file in manifest.files]
        replaced = {*(file.path for file in self._published), *self._filed} - {file.path for file in manifest.files}
        now = time.time()
        manifest.retired = dict.fromkeys(replaced, now) | manifest.retired
        expired = [path for path, since in manifest.retired.items() if now - since >= grace_s]
        manifest.retired = {path: since for path, since in manifest.retired.items() if now - since < grace_s}
        self.head = publish(self.layout, self._key, self.head, deepcopy(manifest), sweep=self.head.sweep)
        self._published, self._filed = set(manifest.files), {}
        with suppress(OSError, StoreError):  # The commit stands; what is left is an orphan for `compact`.
            store.each(store.delete, expired)
            for file, name in staged.items():
                if store.is_remote and file.size_bytes <= _CACHED_BYTES:
                    make_folder((self.layout.root / name).parent)
                    self.path(file).replace(self.layout.root / name)
