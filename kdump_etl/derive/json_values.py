"""DuckDB values as JSON values."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator
from datetime import date, time
from decimal import Decimal
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import duckdb
    from duckdb.sqltypes import DuckDBPyType


def json_rows(relation: duckdb.DuckDBPyRelation) -> Iterator[list[Any]]:
    """A result's rows as values that JSON can hold: UBIGINT in hex, non-finite floats and times as text."""
    converters = [_converter(column_type) for column_type in relation.types]
    for row in relation.iter_rows():
        yield [convert(value) for convert, value in zip(converters, row, strict=True)]


def json_records(relation: duckdb.DuckDBPyRelation) -> list[dict[str, Any]]:
    """`json_rows`, with their column names."""
    names = relation.columns
    return [dict(zip(names, row, strict=True)) for row in json_rows(relation)]


def _converter(column_type: DuckDBPyType) -> Callable[[Any], Any]:
    if column_type.id == "ubigint":
        return lambda value: None if value is None else hex(value)
    if "UBIGINT" not in str(column_type) or column_type.id not in ("list", "array", "struct", "map"):
        return json_value
    # An array's children include its size.
    members = {name: _converter(child) for name, child in column_type.children if isinstance(child, type(column_type))}

    def convert(value: Any) -> Any:
        if value is None:
            return None
        if not isinstance(value, dict):
            return [member(item) for member in members.values() for item in value]
        if column_type.id == "map":
            return {str(members["key"](key)): members["value"](item) for key, item in value.items()}
        return {name: members[name](item) for name, item in value.items()}

    return convert


def json_value(value: Any) -> Any:
    """One value that JSON can hold."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else json.dumps(value)
    if isinstance(value, list | tuple):
        return [json_value(item) for item in value]
    if isinstance(value, dict):
        return {str(key): json_value(item) for key, item in value.items()}
    if isinstance(value, date | time):
        return value.isoformat()
    return value.hex() if isinstance(value, bytes) else str(value)
