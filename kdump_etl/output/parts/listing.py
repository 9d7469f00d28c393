"""Rows as the cells of a table on a page."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import duckdb

from kdump_etl.derive.json_values import json_records
from kdump_etl.output.escaping import cell_text
from kdump_etl.output.parts.links import Links

Row = Mapping[str, Any]
_LONGEST_CELL = 600
_HEADINGS = {"case_name": "case", "line_no": "line", "url": "CI page"}


@dataclass(frozen=True)
class Listing:
    #: The columns that are shown. A record may have more, for its links.
    names: list[str]
    records: Sequence[Row]
    #: How many rows there are, shown or not.
    total: int
    #: For columns whose cells lead elsewhere than `cell_address` says: the address from the row.
    addresses: Mapping[str, Callable[[Row], str | None]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.records)

    @property
    def headings(self) -> list[str]:
        return [_HEADINGS.get(name) or _heading(name) for name in self.names]

    @property
    def rows(self) -> list[list[str]]:
        return [[shown_text(record[name]) for name in self.names] for record in self.records]

    @property
    def is_numeric(self) -> list[bool]:
        return [any(type(record[name]) in (int, float) for record in self.records) for name in self.names]


def listing(relation: duckdb.DuckDBPyRelation, most: int, *, hidden: Collection[str] = ()) -> Listing:
    """The first rows of a query."""
    records = json_records(relation.limit(most + 1))
    total = len(records) if len(records) <= most else relation.shape[0]
    return listing_of(records[:most], total, hidden=hidden)


def listing_of(records: Iterable[Row], total: int = 0, *, hidden: Collection[str] = ()) -> Listing:
    """Records of JSON values, perhaps only some of `total`. A column that is empty in all of them is left out."""
    shown = list(records)
    names = [name for record in shown[:1] for name in record if name not in hidden]
    filled = [name for name in names if any(record[name] not in (None, "", []) for record in shown)]
    return Listing(filled, shown, max(total, len(shown)))


def cell_address(links: Links, record: Row, name: str) -> str | None:
    """Where a cell leads, by the name of its column."""
    value, run_id, job = record[name], record.get("run_id"), record.get("job")
    if not value or not isinstance(value, str):
        return None
    if name.endswith("run_id"):
        return links.run(value)
    if run_id is None:
        return None
    match name:
        case "incident_id":
            return links.incident(run_id, value)
        case "case_name" if job is not None:
            return links.case(run_id, job, value)
        case "job":
            return links.job(run_id, value)
        case "host":
            return links.machine(run_id, value)
        case "source" if record.get("line_no"):
            return links.lines(run_id, value, record["line_no"], job)
    return None


def shown_text(value: Any, longest: int = _LONGEST_CELL) -> str:
    """A JSON value, short enough for a cell."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    text = cell_text(value)
    return text if len(text) <= longest else text[:longest] + "…"


def _heading(name: str) -> str:
    return (name.removesuffix("_id") if name.endswith(("run_id", "incident_id")) else name).replace("_", " ")
