"""The rows of a query as a page of a table, or as a CSV file."""

import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb

from kdump_etl.derive.json_values import json_records
from kdump_etl.derive.literals import quote
from kdump_etl.output.parts.listing import Listing
from kdump_etl.output.rows import print_relation

MOST_CSV_ROWS = 100_000


@dataclass
class Download(Exception):
    """Ends the notebook: the answer to this address is a file."""

    name: str
    text: str


class Verbatim(Listing):
    """A user's own query keeps the names of its columns."""

    @property
    def headings(self) -> list[str]:
        return self.names


def matching(rows: duckdb.DuckDBPyRelation, words: Sequence[str], hidden: Collection[str]) -> duckdb.DuckDBPyRelation:
    """Those whose cells hold all the words, which are in lower case. Hidden columns do not count."""
    if not words:
        return rows
    cells = (
        f"'0x' || hex(#{at})" if kind.id == "ubigint" else f"#{at}::text"
        for at, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), 1)
        if name not in hidden
    )
    text = f"lower(concat_ws(' ', {', '.join(cells)}))"
    return rows.filter(" and ".join(f"contains({text}, {quote(word)})" for word in words))


def row_count(rows: duckdb.DuckDBPyRelation) -> int:
    [(count,)] = rows.aggregate("count(*)").fetchall()
    return int(count)


def first_rows(rows: duckdb.DuckDBPyRelation, size: int) -> tuple[list[dict[str, Any]], int]:
    """And how many there are in all. A short table is queried only once."""
    first = json_records(rows.limit(size + 1))
    return first[:size], len(first) if len(first) <= size else row_count(rows)


def csv_of(name: str, rows: duckdb.DuckDBPyRelation, count: int) -> Download:
    """No text in it is a formula. If it is cut, its name says so."""
    text = io.StringIO()
    print_relation(rows.limit(MOST_CSV_ROWS), "csv", text)
    cut = f"-first-{MOST_CSV_ROWS}-rows" if count > MOST_CSV_ROWS else ""
    return Download(f"kdump-{name}{cut}.csv", text.getvalue())
