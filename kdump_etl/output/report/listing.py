"""Rows as the cells of a table on a page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import duckdb

from kdump_etl.derive.json_values import json_rows
from kdump_etl.output.escaping import cell_text

_LONGEST_CELL = 600


@dataclass(frozen=True)
class Listing:
    names: list[str]
    rows: list[list[str]]
    is_numeric: list[bool]
    #: There were more rows than these.
    is_cut: bool

    def __bool__(self) -> bool:
        return bool(self.rows)


def listing(relation: duckdb.DuckDBPyRelation, most: int, *, keep_empty_columns: bool = False) -> Listing:
    return listing_of(relation.columns, json_rows(relation.limit(most + 1)), most, keep_empty_columns)


def listing_of(
    names: Sequence[str], rows: Iterable[Sequence[Any]], most: int, keep_empty_columns: bool = False
) -> Listing:
    """The first rows of JSON values. A column that is null in all of them is left out."""
    read = list(islice(rows, most + 1))
    shown = read[:most]
    places = [at for at in range(len(names)) if keep_empty_columns or any(row[at] is not None for row in shown)]
    return Listing(
        [names[at] for at in places],
        [[_cell(row[at]) for at in places] for row in shown],
        [any(type(row[at]) in (int, float) for row in shown) for at in places],
        len(read) > most,
    )


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    text = cell_text(value)
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
