"""The file of known issues: what is tracked elsewhere, and should not fail the gate."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from kdump_etl.derive.catalog import view_statement
from kdump_etl.derive.definitions import members_of
from kdump_etl.derive.entries import read_entries
from kdump_etl.derive.literals import values
from kdump_etl.errors import KdumpError
from kdump_etl.facts import moment
from kdump_etl.typed_files import keyword

RELATION = "internal.known_issues"
_PATTERNS = ("signature", "case", "job", "message")


@dataclass(frozen=True)
class KnownIssue:
    """Mutes what fits all the patterns that it gives."""

    signature: str = ""
    case: str = ""
    job: str = ""
    message: str = ""
    kind: str = ""
    #: The last day on which it applies.
    until: date | None = None
    link: str = ""
    reason: str = ""


def read_known_issues(path: Path) -> list[KnownIssue]:
    return read_entries(path, "issue", conditions=(*_PATTERNS, "kind", "until"), notes=("link", "reason"), make=_issue)


def _issue(kind: str = "", until: str = "", **texts: str) -> KnownIssue:
    if not any(map(texts.get, _PATTERNS)):
        raise ValueError("give a case, a signature, a message or a job, to say what the issue is about")
    kinds = [one.short_name for one in members_of("internal.worse")]
    if keyword(kind) not in ("", *kinds):
        raise ValueError(f"there is no kind {kind!r}; the kinds are {', '.join(kinds)}")
    try:
        last_day = moment(until).date() if until else None
    except KdumpError:
        raise ValueError(
            f"until is {until!r}, which is not a date, or could mean two days; write it like 2026-01-31"
        ) from None
    return KnownIssue(kind=keyword(kind), until=last_day, **texts)


def statement_in(folder: Path) -> str:
    path = folder / "known_issues.toml"
    return statement(read_known_issues(path) if path.exists() else [])


def statement(issues: Sequence[KnownIssue]) -> str:
    """The entries as SQL sees them. All patterns but the case's are in lower case; a message may stand anywhere."""
    today = datetime.now(UTC).date()
    rows = [
        (
            *(number, issue.signature.lower(), issue.case, issue.job.lower()),
            issue.message and f"*{' '.join(issue.message.lower().split())}*",
            *(issue.kind, str(issue.until or date.max), int((issue.until or date.max) < today)),
            " ".join(filter(None, (issue.reason, issue.link))) or "known issue",
            ", ".join(f"{name} {getattr(issue, name)}" for name in _PATTERNS if getattr(issue, name)),
        )
        for number, issue in enumerate([KnownIssue(), *issues])  # The blank one gives an empty list its columns.
    ]
    columns = "issue_no, signature, case_name, job, message, kind, last_day, is_past, known_as, title"
    select = f"select * replace (last_day::date as last_day, is_past::bool as is_past) from {values(rows)}"
    return view_statement(RELATION, f"{select} as issues ({columns}) where issue_no > 0")
