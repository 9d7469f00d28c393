"""What a table declaration is. The Arrow schema, the SQL types and the docs all come from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa

TEXT = pa.string()
BYTES = pa.binary()
BOOL = pa.bool_()
INT = pa.int64()
FLOAT = pa.float64()
#: Addresses, registers, hashes and tiling keys. Every UBIGINT is shown in hex, so counts and sizes are INT.
HEX = pa.uint64()
#: A time as a log wrote it, with no zone.
LOCAL_TIME = pa.timestamp("us")
INSTANT = pa.timestamp("us", tz="UTC")

_SQL_TYPES = {
    TEXT: "VARCHAR",
    BYTES: "BLOB",
    BOOL: "BOOLEAN",
    FLOAT: "DOUBLE",
    LOCAL_TIME: "TIMESTAMP",
    INSTANT: "TIMESTAMPTZ",
    pa.float32(): "FLOAT",
    pa.int8(): "TINYINT",
    pa.int16(): "SMALLINT",
    pa.int32(): "INTEGER",
    pa.int64(): "BIGINT",
    pa.uint8(): "UTINYINT",
    pa.uint16(): "USMALLINT",
    pa.uint32(): "UINTEGER",
    pa.uint64(): "UBIGINT",
}


def sql_type(arrow_type: pa.DataType) -> str:
    """The DuckDB spelling of an Arrow type."""
    if pa.types.is_map(arrow_type):
        return f"MAP({sql_type(arrow_type.key_type)}, {sql_type(arrow_type.item_type)})"
    if pa.types.is_list(arrow_type):
        return f"{sql_type(arrow_type.value_type)}[]"
    if pa.types.is_struct(arrow_type):
        return "STRUCT({})".format(", ".join(f'"{member.name}" {sql_type(member.type)}' for member in arrow_type))
    return _SQL_TYPES[arrow_type]


@dataclass(frozen=True)
class Column:
    """One column. Any column may be null: unknown is not zero."""

    name: str
    type: pa.DataType
    doc: str


@dataclass(frozen=True, eq=False)
class Table:
    """One stored table. A released column keeps its name and type; a new one reads as null in older runs."""

    name: str
    doc: str
    columns: tuple[Column, ...]
    #: Decoded rows are held until they reach this size, then written as one Parquet row group.
    row_group_bytes: int = 16 << 20
    #: Arguments of `pyarrow.parquet.ParquetWriter` that suit this table's data.
    parquet: Mapping[str, Any] = field(default_factory=dict)
    #: False for a table that only views read. It is then `internal.stored_<name>` alone.
    public: bool = True

    @cached_property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])

    @property
    def in_file_order(self) -> str:
        """The query that lists the table as its inputs read."""
        order = ("run_id", "part", "source", "line_no", "byte_offset", "tensor_id", "first_idx")
        return f"from {self.name} order by {', '.join(name for name in order if name in self.schema.names)}"


def no_rows(table: Table) -> str:
    """The SELECT that gives the table empty."""
    return "select " + ", ".join(f'null::{sql_type(c.type)} as "{c.name}"' for c in table.columns) + " where false"
