"""A team's lists of patterns, such as its known issues: TOML with a table per entry, or CSV with a row per entry."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from kdump_etl.decoders.support.cells import rows_of
from kdump_etl.errors import KdumpError
from kdump_etl.typed_files import keyword, toml_of, typed_text, warn_once

Entry = TypeVar("Entry")
_SYNONYMS = {
    "case_name": "case",
    "test": "case",
    "signature_id": "signature",
    "url": "link",
    "job_name": "job",
    "expires": "until",
}
#: Keys that read as conditions. Where they are none, they may still be the user's own notes.
_LIKE_CONDITIONS = (
    *("kernel", "op", "operator", "metric", "test_id", "msg", "error"),
    *("suite", "branch", "soc", "chip", "host", "cann", "until", "expiry", "deadline"),
)
#: The tables of all the team's files.
_TABLES = ("issue", "owner", "wording", "harmless", "wrapper", "metric", "tolerance")
_DELIMITERS = ",;\t，；"


def read_entries(
    path: Path, table: str, *, conditions: Collection[str], notes: Collection[str], make: Callable[..., Entry]
) -> list[Entry]:
    """What `make` gives for each entry's keys, as text. It raises `ValueError` for an entry that makes no sense.

    Other keys are the user's own, but one that is nearly a condition is refused: without it the entry would match more
    than was meant.
    """
    text = typed_text(path.read_bytes())
    is_toml = path.suffix.lower() == ".toml" or re.search(r"(?m)^\s*\[\[", text)
    entries, place = [], ""
    try:
        for place, given in list(_toml_entries(text, table) if is_toml else _csv_entries(text, table, conditions)):  # noqa: B007
            entries.append(make(**_known_keys(given, conditions, notes)))
            for key in given:
                if given[key] and _key(key) in _LIKE_CONDITIONS and _key(key) not in conditions:
                    warn_once(f"{path}: {key!r} is ignored; an entry can only match on {', '.join(conditions)}")
    except ValueError as error:
        raise KdumpError(": ".join(filter(None, (str(path), place, str(error))))) from None
    return entries


def _key(heading: str) -> str:
    name = keyword(heading)
    return _SYNONYMS.get(name, name)


def _toml_entries(text: str, table: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for name, entries in toml_of(text).items():
        if keyword(name) in _TABLES and keyword(name) != table:
            raise ValueError(f"[[{name}]] belongs in another file; start each entry of this one with [[{table}]]")
        listed = entries if isinstance(entries, list) else [entries]
        if not all(isinstance(entry, dict) for entry in listed):
            raise ValueError(f"{name} must stand under a line [[{table}]]; add that line above each entry")
        yield from ((f"{name} {number}", entry) for number, entry in enumerate(listed, 1))


def _csv_entries(text: str, table: str, conditions: Collection[str]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    lines = ["\n" if line.lstrip().startswith("#") else line for line in text.splitlines(keepends=True)]
    if not "".join(lines).strip():
        return
    keys = (set(map(_key, re.split(f"[{_DELIMITERS}]", line))) for line in lines)
    headings = (number for number, found in enumerate(keys) if found.intersection(conditions))
    if (top := next(headings, None)) is None:
        raise ValueError(f"expected a CSV header with a column such as `case`, or TOML with [[{table}]] tables")
    reader = rows_of(lines[top:], max(_DELIMITERS, key=lines[top].count))
    header = next(reader)
    while not header[-1].strip():
        header.pop()
    for row in reader:
        cells = re.split("[，；]", row[0]) if len(row) == 1 < len(header) else row
        cells = [re.sub("^“([^“”]*)”$", r"\1", cell) for cell in cells]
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
        elif meant := _condition_meant(name, conditions):
            raise ValueError(f"{key!r} is not a key; write {meant}")
    return given


def _condition_meant(name: str, conditions: Collection[str]) -> str | None:
    """Its plural, the same letters in another order, or nearly the same word."""
    alike = (one for one in conditions if one == _key(name.removesuffix("s")) or sorted(one) == sorted(name))
    return next(alike, None) or next(iter(get_close_matches(name, conditions, n=1, cutoff=0.8)), None)
