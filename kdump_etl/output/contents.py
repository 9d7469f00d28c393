"""What `kdump show` prints: every table that has rows."""

import io
from collections.abc import Iterator
from typing import Any

from rich.cells import cell_len

from kdump_etl.derive.json_values import json_records, json_value
from kdump_etl.derive.session import Session
from kdump_etl.output.escaping import cell_text
from kdump_etl.output.fitting import print_pieces, print_wrapped, terminal_width
from kdump_etl.output.rows import print_rows
from kdump_etl.tables import TABLES
from kdump_etl.wording import terminal_text

_ROWS_FOR_A_PERSON = 50
_FIRST_VALUES = 8
_NOT_SHOWN = ("runs", "tensor_values")
# A person reading one file has no use for the ids that join tables, nor for the wide columns.
_FOR_JOINS = {
    *("run_id", "part", "file_id", "tensor_id", "tensor_key", "op_key", "digest", "position_sums"),
    *("decoder_version", "log_level", "kept_values", "has_values", "line_pos", "trust", "is_result", "passed_as"),
    *("archive_steps", "ci_attempt"),
}
_RARE_MARKS = ("is_leftover", "is_golden", "may_be_misaligned")

Record = dict[str, Any]


def print_contents(session: Session, names: list[str], limit: int | None, output_format: str) -> None:
    shown = names or [name for name, table in TABLES.items() if table.public and name not in _NOT_SHOWN]
    if output_format == "table":
        _print_for_a_person(session, shown, _ROWS_FOR_A_PERSON if limit is None else limit, asked=bool(names))
        return
    records = [{"table": name, **record} for name in shown for record in _records(session, name, limit)]
    columns = list({column: None for record in records for column in record})
    print_rows(columns, ([record.get(column) for column in columns] for record in records), output_format)


def _records(session: Session, name: str, limit: int | None) -> list[Record]:
    rows = session.sql(TABLES[name].in_file_order if name in TABLES else f"from {name}")
    return json_records(rows.limit(limit) if limit else rows)


def _print_for_a_person(session: Session, names: list[str], limit: int, *, asked: bool) -> None:
    one_file = session.rows("select count(*) = 1 as one from files")[0]["one"]
    for name in names:
        count = session.rows(f"select count(*) as n from {name}")[0]["n"]
        if not count and not asked:
            continue
        records = _records(session, name, limit)
        cut = f", the first {limit:,}; --limit 0 shows all" if len(records) < count else ""
        print_wrapped(f"{name} ({count:,}){cut}")
        if name == "tensors":
            for record, values in zip(records, _first_values(session, records), strict=True):
                record["values"] = values
        hidden = _FOR_JOINS | ({"source"} if one_file and name != "files" else set())
        columns = [
            column
            for column in (records[0] if records else ())
            if column not in hidden and any(_says_something(column, record[column]) for record in records)
        ]
        if records:
            _print_fitted(columns, [[_short(record[column]) for column in columns] for record in records])
        print()


def _says_something(column: str, value: Any) -> bool:
    return bool(value) if column in _RARE_MARKS else value not in (None, "")


def _print_fitted(columns: list[str], rows: list[list[Any]]) -> None:
    """A table if that fits the terminal. Else what all rows share, then each row as a paragraph."""
    table = io.StringIO()
    print_rows(columns, rows, "table", table)
    if max(map(cell_len, table.getvalue().splitlines())) <= terminal_width():
        print(table.getvalue(), end="")
        return
    fields = [
        [
            terminal_text(f"{name}: {cell_text(value)}")
            for name, value in zip(columns, row, strict=True)
            if _says_something(name, value)
        ]
        for row in rows
    ]
    shared = set(fields[0]).intersection(*fields) if len(rows) > 1 else set()
    if shared:
        print_pieces(["In all:", *(field for field in fields[0] if field in shared)], gap="  ")
    for own in fields:
        print_pieces(["-", *(field for field in own if field not in shared)], gap="  ")


def _first_values(session: Session, tensors: list[Record]) -> Iterator[str | None]:
    from kdump_etl.answers.tensor_values import read_tensor

    for tensor in tensors:
        if not tensor["has_values"] or not tensor["dtype"]:
            yield None
            continue
        values = read_tensor(session, tensor["tensor_id"]).ravel()
        yield " ".join(map(str, values[:_FIRST_VALUES])) + " ..." * (values.size > _FIRST_VALUES)


def _short(value: Any) -> Any:
    return float(f"{value:.6g}") if isinstance(value, float) else json_value(value)
