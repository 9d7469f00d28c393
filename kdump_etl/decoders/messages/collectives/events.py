"""HCCL's `name[value]` fields, and the rows made of them."""

import re
from collections.abc import Callable
from functools import cache

from kdump_etl.decoders.messages.model import Parser, Place, Row
from kdump_etl.tables.collectives import COMM_EVENTS

#: Too short for -1 and 4294967295, which both mean none.
RANK = r"[0-9]{1,6}"
ADDRESS = r"[\w.:%-]{1,80}"
_NO_ADDRESS = ("", "0.0.0.0")
_KEPT_CHARACTERS = 500
_NUMBER_COLUMNS = ("rank", "_id", "_s", "pid", "index")


@cache
def _field(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z])(?:{name}) ?:? ?\[([^\[\]]{{0,300}})\]", re.ASCII)


def word(text: str, name: str) -> str | None:
    """The value of the first `name[value]` or `name:[value]`; `name` is a pattern."""
    found = _field(name).search(text)
    return (found[1].strip() or None) if found else None


def count(text: str, name: str, digits: int = 6) -> int | None:
    value = word(text, name) or ""
    return int(value) if value.isascii() and value.isdigit() and len(value) <= digits else None


def address(value: str | None) -> str | None:
    """Without the network interface that may follow it."""
    plain = (value or "").partition("%")[0]
    return None if plain in _NO_ADDRESS else plain


def event_row(event: str, found: re.Match[str], at: Place, **values: object) -> Row:
    return at.columns() | {"event": event, "message": found[0].strip()[:_KEPT_CHARACTERS]} | values


def add_event(event: str, found: re.Match[str], at: Place, **values: object) -> None:
    at.out.row(COMM_EVENTS, **event_row(event, found, at, **values))


def simple(
    event: str, triggers: tuple[str, ...], pattern: str, fields: Callable[[re.Match[str]], Row] | None = None
) -> Parser:
    """A message that gives one row. Its pattern's groups are named after columns, and `fields` gives any others."""

    def read(found: re.Match[str], at: Place) -> None:
        cells = {name: _cell(name, cell) for name, cell in found.groupdict().items() if cell}
        add_event(event, found, at, **cells | (fields(found) if fields else {}))

    return Parser(triggers, pattern, read)


def _cell(column: str, text: str) -> int | str | None:
    if column.endswith(("server", "_ip")):
        return address(text)
    return int(text) if column.endswith(_NUMBER_COLUMNS) else text
