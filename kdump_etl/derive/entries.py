"""A team's lists of patterns, such as its known issues: TOML with a table per entry, or CSV with a row per entry."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from kdump_etl.decoders.support.cells import rows_of
from kdump_etl.encoding import text_of
from kdump_etl.errors import KdumpError

Entry = TypeVar("Entry")
_SYNONYMS = {
    "case_name": "case",
    "test": "case",
    "signature_id": "signature",
    "url": "link",
    "job_name": "job",
    "expires": "until",
}


def read_entries(
    path: Path, table: str, *, conditions: Collection[str], notes: Collection[str], make: Callable[..., Entry]
) -> list[Entry]:
    """What `make` gives for each entry's keys, as text. It raises `ValueError` for an entry that makes no sense.

    Other keys are the user's own, but one that is nearly a condition is refused: without it the entry would match more
    than was meant.
    """
    text = text_of(path.read_bytes())
    is_toml = path.suffix.lower() == ".toml" or re.search(r"(?m)^\s*\[\[", text)
    entries, place = [], ""
    try:
        for place, given in list(_toml_entries(text, table) if is_toml else _csv_entries(text, table, conditions)):  # noqa: B007
            entries.append(make(**_known_keys(given, conditions, notes)))
    except ValueError as error:
        raise KdumpError(": ".join(filter(None, (str(path), place, str(error))))) from None
    return entries


def _key(heading: str) -> str:
    name = re.sub(r"[ -]", "_", heading.strip(' \t\r\n"').lower())
    return _SYNONYMS.get(name, name)


def _toml_entries(text: str, table: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for name, entries in tomllib.loads(text).items():
        listed = entries if isinstance(entries, list) else [entries]
        if not all(isinstance(entry, dict) for entry in listed):
            raise ValueError(f"{name} must stand under a line [[{table}]]")
        yield from ((f"{name} {number}", entry) for number, entry in enumerate(listed, 1))


def _csv_entries(text: str, table: str, conditions: Collection[str]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    lines = ["\n" if line.lstrip().startswith("#") else line for line in text.splitlines(keepends=True)]
    if not "".join(lines).strip():
        return
    headings = (number for number, line in enumerate(lines) if set(map(_key, re.split("[,;\t]", line))) & {*conditions})
    if (top := next(headings, None)) is None:
        raise ValueError(f"expected a CSV header with a column such as `case`, or TOML with [[{table}]] tables")
    reader = rows_of(lines[top:], max(",;\t", key=lines[top].count))
    header = next(reader)
    while not header[-1].strip():
        header.pop()
    for cells in reader:
        if any(cell.strip() for cell in cells) and cells[: len(header)] != header:
            # An unquoted comma in the last column is part of its text.
            last = ", ".join(filter(None, cells[len(header) - 1 :]))
            yield f"line {top + reader.line_num}", dict(zip(header, [*cells[: len(header) - 1], last], strict=False))


def _known_keys(entry: Mapping[str, Any], conditions: Collection[str], notes: Collection[str]) -> dict[str, str]:
    given = {}
    for key, value in entry.items():
        if (name := _key(key)) in (*conditions, *notes):
            if isinstance(value, list | dict):
                raise ValueError(f"{key} must be one piece of text; write an entry for each")
            given[name] = str(value).strip()
        elif meant := get_close_matches(name, conditions, n=1, cutoff=0.8):
            raise ValueError(f"{key!r} is no key; write {meant[0]}")
    return given
