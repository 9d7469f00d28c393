"""Moving stored rows to another job or case, without their inputs."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.lake import files
from kdump_etl.lake.manifest import StoredFile
from kdump_etl.lake.transaction import Transaction
from kdump_etl.lake.writer import StagedWriter
from kdump_etl.tables.model import Table

#: Each holds one row group in memory.
_FILES_AT_ONCE = 2


def relabel(change: Transaction, tables: Iterable[Table], labels: Mapping[str, Mapping[str, Any]]) -> None:
    """Give the rows of some inputs other values. `labels` holds them by `file_id`, with the same columns for each."""
    if not labels:
        return
    table_of = {file: table for table in tables for file in change.manifest.files_of(table.name)}
    change.require(table_of)
    ids = pa.array(labels, pa.string())
    values = {name: [label[name] for label in labels.values()] for name in next(iter(labels.values()))}

    def rewritten(file: StoredFile) -> list[StoredFile]:
        table = table_of[file]
        columns = {name: pa.array(column, table.schema.field(name).type) for name, column in values.items()}
        with StagedWriter(change.staging) as writer:
            for rows in change.row_groups(file):
                writer.write(table, _relabelled(rows, ids, columns))
            return writer.finish()

    outdated = [file for file in table_of if not labels.keys().isdisjoint(files.file_ids(change.path(file)))]
    with ThreadPoolExecutor(_FILES_AT_ONCE) as threads:
        staged = [file for written in threads.map(rewritten, outdated) for file in written]
    change.remove(set(outdated))
    change.add(staged)


def _relabelled(rows: pa.Table, ids: pa.Array, columns: Mapping[str, pa.Array]) -> pa.Table:
    positions = pc.index_in(rows["file_id"], ids)
    for name, values in columns.items():
        column = pc.if_else(pc.is_valid(positions), values.take(positions), rows[name])
        rows = rows.set_column(rows.schema.get_field_index(name), name, column)
    return rows
