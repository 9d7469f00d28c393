"""The one place where Parquet is written."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from kdump_etl.lake.disk import file_digest, sync
from kdump_etl.lake.manifest import StoredFile
from kdump_etl.tables.model import Table

# The Arrow schema is left out: the declaration has it, and it would be a third of a small file.
_DEFAULTS = {"compression": "zstd", "compression_level": 1, "store_schema": False}
_SYNC_STEP_BYTES = 4 << 20
#: Syncs that wait together share a write of the file system's journal.
_SYNCS_AT_ONCE = 4


@dataclass
class _Open:
    path: Path
    file: pa.OSFile
    writer: pq.ParquetWriter
    rows: int = 0
    syncing_bytes: int = 0


class StagedWriter:
    """Writes one file per table into a staging folder. Their names are new, so a repeated task harms nothing."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._closing = ExitStack()
        self._files: dict[Table, _Open] = {}
        self._syncer = ThreadPoolExecutor(_SYNCS_AT_ONCE)
        self._syncs: list[Future[None]] = []

    def __enter__(self) -> "StagedWriter":
        return self

    def __exit__(self, *exception: object) -> None:
        self._syncer.shutdown(cancel_futures=True)
        self._closing.close()

    def write(self, table: Table, rows: pa.Table) -> None:
        """Append one row group. A column of text may be a dictionary, if it is one in every group."""
        if not rows.num_rows:
            return
        if table not in self._files:
            path = self._folder / f"{uuid4().hex}.parquet"
            file = self._closing.enter_context(pa.OSFile(str(path), "wb"))
            writer = pq.ParquetWriter(file, rows.schema, **{**_DEFAULTS, **table.parquet})
            self._files[table] = _Open(path, file, self._closing.enter_context(writer))
        target = self._files[table]
        target.writer.write_table(rows)
        target.rows += rows.num_rows
        # The disk takes a large file while we decode, so that little is left to wait for at the end.
        if (size_bytes := target.file.tell()) >= target.syncing_bytes + _SYNC_STEP_BYTES:
            self._syncs.append(self._syncer.submit(os.fsync, target.file.fileno()))
            target.syncing_bytes = size_bytes

    def finish(self) -> list[StoredFile]:
        """Close and sync the files. Their `path` is a bare name until a commit files them."""
        for started in self._syncs:
            started.result()  # The system reports a failed write only once.
        self._closing.close()
        synced = self._syncer.map(sync, [target.path for target in self._files.values()])
        staged = []
        for table, target in self._files.items():
            path = target.path
            staged.append(StoredFile(table.name, path.name, target.rows, path.stat().st_size, file_digest(path)))
        list(synced)
        return staged
