"""The file of known issues: regressions that are tracked elsewhere, and should no longer fail the gate."""

import csv
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from kdump_etl.answers.gate.kinds import kinds
from kdump_etl.answers.gate.verdict import Regression, Verdict
from kdump_etl.errors import KdumpError

_SYNONYMS = {"case_name": "case", "test": "case", "signature_id": "signature", "url": "link"}
_HEADER = re.compile(r"(?:^|[,;\t])[\s\"]*(?:signature(?:[ _]id)?|case(?:[ _]name)?|test)[\s\"]*(?:[,;\t]|$)", re.I)


@dataclass(frozen=True)
class KnownIssue:
    """Mutes the regressions that match all of the signature, case and kind that it gives."""

    signature: str = ""
    case: str = ""
    kind: str = ""
    link: str = ""
    reason: str = ""

    def covers(self, regression: Regression) -> bool:
        names = [name.lower() for name in (regression.signature, regression.signature_id) if name]
        return (
            (not self.signature or any(_matches(name, self.signature.lower()) for name in names))
            and (not self.case or any(_matches(name, self.case) for name in _spellings(regression.case_name)))
            and self.kind in ("", regression.kind)
        )


def mute(verdict: Verdict, issues: Sequence[KnownIssue]) -> None:
    """Move what the issues cover to `verdict.known`. A muted fault takes the failure of its test with it."""
    rows = [*verdict.new, *verdict.ongoing]
    covering = {row: issue for issue in reversed(issues) for row in rows if issue.covers(row)}
    by_case = {case_name: issue for row, issue in covering.items() for case_name in row.fault_cases}
    covering = {
        row: by_case[row.case_name] for row in rows if row.kind == "case_failed" and row.case_name in by_case
    } | covering
    verdict.known = [
        replace(row, known_as=" ".join(filter(None, (covering[row].reason, covering[row].link))) or "known issue")
        for row in rows
        if row in covering
    ]
    verdict.new = [row for row in verdict.new if row not in covering]
    verdict.ongoing = [row for row in verdict.ongoing if row not in covering]


def read_known_issues(path: Path) -> list[KnownIssue]:
    """TOML if the name says so or the text has a `[[table]]`, else CSV."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        is_toml = path.suffix.lower() == ".toml" or re.search(r"(?m)^\s*\[\[", text)
        return [_issue(place, entry) for place, entry in (_toml_entries if is_toml else _csv_entries)(text)]
    except UnicodeDecodeError as error:
        raise KdumpError(f"{path}: byte {error.start} is not UTF-8; save the file as UTF-8") from None
    except (ValueError, csv.Error) as error:
        raise KdumpError(f"{path}: {error}") from None


def _spellings(case_name: str) -> list[str]:
    """A test id, and the same without its module or class."""
    path, bracket, parameters = case_name.partition("[")
    steps = path.split("::")
    return ["::".join(steps[first:]) + bracket + parameters for first in range(len(steps))]


def _matches(text: str, pattern: str) -> bool:
    """Only `*` is special, since test ids are full of brackets."""
    return fnmatchcase(text, re.sub(r"[\[?]", r"[\g<0>]", pattern))


def _toml_entries(text: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for name, entries in tomllib.loads(text).items():
        listed = entries if isinstance(entries, list) else [entries]
        if not all(isinstance(entry, dict) for entry in listed):
            raise ValueError(f"{name} must stand under a line [[issue]]")
        yield from ((f"{name} {number}", entry) for number, entry in enumerate(listed, 1))


def _csv_entries(text: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    lines = ["\n" if line.lstrip().startswith("#") else line for line in text.splitlines(keepends=True)]
    if not "".join(lines).strip():
        return
    top = next((number for number, line in enumerate(lines) if _HEADER.search(line)), None)
    if top is None:
        raise ValueError("expected a CSV header with a column `signature` or `case`, or TOML with [[issue]] tables")
    reader = csv.reader(lines[top:], delimiter=max(",;\t", key=lines[top].count), skipinitialspace=True)
    header = next(reader)
    for cells in reader:
        if any(cell.strip() for cell in cells):
            # An unquoted comma in the last column is part of its text.
            last = ", ".join(filter(None, cells[len(header) - 1 :]))
            yield f"line {top + reader.line_num}", dict(zip(header, [*cells[: len(header) - 1], last], strict=False))


def _issue(place: str, entry: Mapping[str, Any]) -> KnownIssue:
    """Other keys, such as an owner, are the user's own."""
    given = {}
    for key, value in entry.items():
        name = re.sub(r"[ -]", "_", key.strip().lower())
        name = _SYNONYMS.get(name, name)
        if name in {column.name for column in fields(KnownIssue)}:
            if isinstance(value, list | dict):
                raise ValueError(f"{place}: {key} must be one piece of text; write an entry for each")
            given[name] = str(value).strip().lower() if name == "kind" else str(value).strip()
        elif meant := get_close_matches(name, ("signature", "case", "kind"), n=1, cutoff=0.85):
            # Left out, the condition would let the entry mute more than was meant.
            raise ValueError(f"{place}: {key!r} is no key; write {meant[0]}")
    issue = KnownIssue(**given)
    if not (issue.signature or issue.case):
        raise ValueError(f"{place} names neither a signature nor a case")
    if issue.kind not in ("", *kinds()):
        raise ValueError(f"{place}: there is no kind {issue.kind!r}; the kinds are {', '.join(kinds())}")
    return issue
