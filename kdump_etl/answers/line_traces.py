"""What the lake read from a line of a file. That outlasts the line's text, which is often not kept."""

from collections.abc import Iterator
from typing import Any

from kdump_etl.derive.catalog import STORED_TABLES
from kdump_etl.derive.json_values import json_records
from kdump_etl.derive.session import Session
from kdump_etl.tables.common import LINE_NO, PROVENANCE

_PLACE = {column.name for column in (*PROVENANCE, LINE_NO)}
#: Of each table. A minified report has all its tests on one line.
_MOST_ROWS = 10


def rows_from_line(session: Session, file_id: str, line_no: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row with the name of its table, less its place and its empty columns."""
    for name, table in STORED_TABLES.items():
        if _PLACE.issubset(column.name for column in table.columns):
            query = f"from {name} where file_id = $1 and line_no = $2 limit {_MOST_ROWS}"
            for row in json_records(session.sql(query, [file_id, line_no])):
                filled = {key: value for key, value in row.items() if value not in (None, "")}
                yield table.name, {key: value for key, value in filled.items() if key not in _PLACE}
