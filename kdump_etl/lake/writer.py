"""The one place where Parquet is written."""

from contextlib import ExitStack
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from kdump_etl.lake.disk import file_digest, sync
from kdump_etl.lake.manifest import StoredFile
from kdump_etl.tables.model import Table

# The Arrow schema is left out: the declaration has it, and it would be a third of a small file.
_DEFAULTS = {"compression": "zstd", "compression_level": 1, "store_schema": False}


class StagedWriter:
    """Writes one file per table into a staging folder. Their names are new, so a repeated task harms nothing."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open = ExitStack()
        self._writers: dict[Table, tuple[Path, pq.ParquetWriter]] = {}
        self._rows: dict[Table, int] = {}

    def __enter__(self) -> "StagedWriter":
        return self

    def __exit__(self, *exception: object) -> None:
        self._open.close()

    def write(self, table: Table, rows: pa.Table) -> None:
        """Append one row group."""
        if not rows.num_rows:
            return
        if table not in self._writers:
            path = self._folder / f"{uuid4().hex}.parquet"
            file = self._open.enter_context(pa.OSFile(str(path), "wb"))
            writer = self._open.enter_context(pq.ParquetWriter(file, table.schema, **{**_DEFAULTS, **table.parquet}))
            self._writers[table], self._rows[table] = (path, writer), 0
        self._writers[table][1].write_table(rows)
        self._rows[table] += rows.num_rows

    def finish(self) -> list[StoredFile]:
        """Close and sync the files. Their `path` is a bare name until a commit files them."""
        self._open.close()
        staged = []
        for table, (path, _) in self._writers.items():
            sync(path)
            staged.append(StoredFile(table.name, path.name, self._rows[table], path.stat().st_size, file_digest(path)))
        return staged
