"""Moving stored rows to another job or case, without their inputs."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.lake import files
from kdump_etl.lake.transaction import Transaction
from kdump_etl.lake.writer import StagedWriter
from kdump_etl.tables.model import Table


def relabel(change: Transaction, table: Table, labels: Mapping[str, Mapping[str, Any]]) -> None:
    """Give the rows of some inputs other values. `labels` holds them by `file_id`, with the same columns for each."""
    if not labels or not (stored := change.manifest.files_of(table.name)):
        return
    ids = pa.array(labels, pa.string())
    columns = {
        name: pa.array([label[name] for label in labels.values()], table.schema.field(name).type)
        for name in next(iter(labels.values()))
    }
    change.require(stored)
    for file in stored:
        if not labels.keys().isdisjoint(files.file_ids(change.path(file))):
            with StagedWriter(change.staging) as writer:
                for rows in change.row_groups(file):
                    writer.write(table, _relabelled(rows, ids, columns))
                change.remove({file})
                change.add(writer.finish())


def _relabelled(rows: pa.Table, ids: pa.Array, columns: Mapping[str, pa.Array]) -> pa.Table:
    positions = pc.index_in(rows["file_id"], ids)
    for name, values in columns.items():
        column = pc.if_else(pc.is_valid(positions), values.take(positions), rows[name])
        rows = rows.set_column(rows.schema.get_field_index(name), name, column)
    return rows
