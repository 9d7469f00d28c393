"""Rows on standard output, as a table, CSV or JSON."""

import csv
import json
import sys
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, TextIO

import duckdb

from kdump_etl.derive.json_values import json_rows
from kdump_etl.output.escaping import cell_text, spreadsheet_text
from kdump_etl.wording import terminal_text

#: A table sets its column widths by this many rows, so that a long result streams.
_MEASURED_ROWS = 2000
#: A longer cell pushes the rest of its own row along, and leaves the other rows alone.
_WIDEST = 100


def print_relation(relation: duckdb.DuckDBPyRelation, output_format: str, file: TextIO | None = None) -> None:
    print_rows(relation.columns, json_rows(relation), output_format, file)


def print_rows(
    names: Sequence[str], rows: Iterable[Sequence[Any]], output_format: str, file: TextIO | None = None
) -> None:
    """Print rows of JSON values."""
    {"table": _table, "csv": _csv, "json": _json}[output_format](names, rows, file or sys.stdout)


def _json(names: Sequence[str], rows: Iterable[Sequence[Any]], file: TextIO) -> None:
    keys: list[str] = []
    for name in names:  # An object cannot hold one name twice, as the result of a join can.
        keys.append(next(key for n in range(len(names)) if (key := f"{name}_{n}" if n else name) not in keys))
    opening = "["
    for row in rows:
        file.write(opening + json.dumps(dict(zip(keys, row, strict=True)), ensure_ascii=False, allow_nan=False))
        opening = ",\n "
    file.write("[]\n" if opening == "[" else "]\n")


def _csv(names: Sequence[str], rows: Iterable[Sequence[Any]], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(spreadsheet_text, names))
    writer.writerows(
        [spreadsheet_text(value) if isinstance(value, str) else cell_text(value) for value in row] for row in rows
    )


def _table(names: Sequence[str], rows: Iterable[Sequence[Any]], file: TextIO) -> None:
    """Cells are never cut or wrapped: an id must survive being copied, and a line being searched."""
    from rich.cells import cell_len

    remaining = iter(rows)
    first = list(islice(remaining, _MEASURED_ROWS))
    widths = [
        min(_WIDEST, max(cell_len(terminal_text(cell_text(value))) for value in column))
        for column in zip(names, *first, strict=True)
    ]
    numeric = [any(type(row[index]) in (int, float) for row in first) for index in range(len(names))]

    def write(row: Sequence[Any]) -> None:
        cells = []
        for value, width, right in zip(row, widths, numeric, strict=True):
            text = terminal_text(cell_text(value))
            padding = " " * (width - cell_len(text))
            cells.append(padding + text if right else text + padding)
        file.write("  ".join(cells).rstrip() + "\n")

    write(names)
    write(["-" * width for width in widths])
    for rows_left in (first, remaining):
        for row in rows_left:
            write(row)
