"""Reading single stored files, in order to rewrite them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kdump_etl.errors import KdumpError
from kdump_etl.tables.common import JOB
from kdump_etl.tables.model import Table


def row_groups(path: Path, table: Table) -> Iterator[pa.Table]:
    """A file's rows in today's schema, for rewriting: a column added since is null, and `job` is ''."""
    with pa.OSFile(str(path)) as content:
        file = pq.ParquetFile(content)
        if unknown := set(file.schema_arrow.names) - set(table.schema.names):
            raise KdumpError(
                f"{path} has columns that this version of kdump does not know, and would lose ({', '.join(unknown)}): "
                "upgrade kdump"
            )
        for index in range(file.num_row_groups):
            rows = file.read_row_group(index, use_threads=False)
            columns = [
                rows[column.name].cast(column.type)
                if column.name in rows.schema.names
                else pa.repeat(pa.scalar("" if column.name == JOB.name else None, column.type), rows.num_rows)
                for column in table.schema
            ]
            yield pa.Table.from_arrays(columns, schema=table.schema)


def file_ids(path: Path) -> set[str | None]:
    """The inputs that have rows in a file."""
    with pa.OSFile(str(path)) as content:
        batches = pq.ParquetFile(content).iter_batches(columns=["file_id"])
        return {key for batch in batches for key in batch["file_id"].unique().to_pylist()}


def tuples(rows: pa.Table, *names: str) -> Iterator[tuple[Any, ...]]:
    """Some columns, row by row. This takes a fifth of the time of `to_pylist`."""
    return zip(*(rows[name].to_pylist() for name in names), strict=True)


def without(rows: pa.Table, unwanted_ids: set[str | None]) -> pa.Table:
    return rows.filter(pc.invert(pc.is_in(rows["file_id"], pa.array(unwanted_ids, pa.string()))))
