"""Moving stored rows to another job or case, without their inputs."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.lake.transaction import Transaction
from kdump_etl.tables.model import Table
from kdump_etl.tables.runs import FILES


def relabel(change: Transaction, tables: Iterable[Table], labels: Mapping[str, Mapping[str, Any]]) -> None:
    """Give the rows of some inputs other values. `labels` holds them by `file_id`, in the same columns of `files`."""
    if not labels:
        return
    ids = pa.array(labels, pa.string())
    columns = {
        name: pa.array([label[name] for label in labels.values()], FILES.schema.field(name).type)
        for name in next(iter(labels.values()))
    }
    stored = [file for table in tables for file in change.manifest.files_of(table.name)]
    change.require(stored)
    change.rewrite(labels, stored, lambda rows: _relabelled(rows, ids, columns))


def _relabelled(rows: pa.Table, ids: pa.Array, columns: Mapping[str, pa.Array]) -> pa.Table:
    positions = pc.index_in(rows["file_id"], ids)
    for name, values in columns.items():
        column = pc.if_else(pc.is_valid(positions), values.take(positions), rows[name])
        rows = rows.set_column(rows.schema.get_field_index(name), name, column)
    return rows
