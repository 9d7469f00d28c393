"""A run's regressions, grouped by their cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kdump_etl.answers.gate.verdict import Regression


@dataclass(frozen=True)
class Incident:
    """A row of `incidents`."""

    run_id: str
    incident_id: str
    status: str
    kind: str
    title: str
    reason: str
    since_run_id: str
    job: str = ""
    case_name: str = ""
    signature: str | None = None
    case_count: int = 0
    cases: Sequence[str] = ()
    jobs: Sequence[str] = ()
    known_as: str | None = None
    owner: str | None = None
    url: str | None = None
    commits_url: str | None = None
    #: The one that tells it best comes first. A fixed incident has none.
    members: Sequence[Regression] = ()

    @property
    def news(self) -> list[Regression]:
        """The members that are new, and that no known issue mutes."""
        return [member for member in self.members if member.is_new and not member.known_as]

    @property
    def standing(self) -> str:
        """Its status, or `known`, or `spreads` if it is ongoing and took something new down."""
        if self.known_as:
            return "known"
        if self.status == "fixed" or (self.news and self.status != "ongoing"):
            return self.status
        return "spreads" if self.news else "ongoing"


def incidents_of(rows: Iterable[Mapping[str, Any]], regressions: Iterable[Regression]) -> list[Incident]:
    members = defaultdict(list)
    for regression in regressions:
        members[regression.incident_id].append(regression)
    names = [column.name for column in fields(Incident) if column.name != "members"]
    return [
        Incident(
            **{name: row[name] for name in names},
            members=sorted(members[row["incident_id"]], key=lambda member: not member.is_lead),
        )
        for row in rows
    ]
