"""An incident as a page tells it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kdump_etl.answers.gate.kinds import kinds
from kdump_etl.answers.gate.verdict import Incident, Regression
from kdump_etl.output.charts import NightChart, Point, by_night
from kdump_etl.output.gate.incidents import incident_remarks
from kdump_etl.output.parts.diagnoses import Diagnoses
from kdump_etl.output.parts.evidence import Exhibit
from kdump_etl.output.parts.excerpts import Place, places_in
from kdump_etl.output.parts.links import Links
from kdump_etl.output.parts.listing import Listing, listing_of
from kdump_etl.wording import counted

_TONES = {"ongoing": "k-warn", "known": "k-quiet", "fixed": "k-good"}


class Standing(NamedTuple):
    word: str
    #: The CSS class that colours it.
    tone: str


@dataclass(frozen=True)
class IncidentDetail:
    incident: Incident
    #: Each run shown, oldest first: its id, its label, and the incident as it stood there, if it was there.
    history: list[tuple[str, str, Incident | None]]
    members: Listing
    #: Of the regression that tells it best. A fixed incident has none.
    exhibit: Exhibit | None
    diagnoses: Diagnoses

    @property
    def first_place(self) -> Place | None:
        """The line to read first."""
        rows = self.exhibit.rows.records if self.exhibit else ()
        own = (place for place in places_in(rows) if place.run_id == self.incident.run_id)
        return next(iter(self.diagnoses.places), None) or next(own, None)

    def chart(self, links: Links) -> NightChart | None:
        """A count for one of many cases says little, so such an incident is drawn by its size."""
        if self.exhibit and not (self.incident.case_count > 1 and kinds()[self.incident.kind].is_count):
            return self.exhibit.chart(links)
        points = [
            Point(run_id, label, size, is_bad=size > 0, href=self.address_in(links, run_id))
            for run_id, label, state in self.history
            for size in [max(state.case_count, 1) if state and state.members else 0]
        ]
        return by_night("Cases that it took down", points, as_bars=True)

    def address_in(self, links: Links, run_id: str) -> str | None:
        """The incident as it stood in another run, or else that run."""
        was_there = any(state for shown, _, state in self.history if shown == run_id != self.incident.run_id)
        return (links.incident(run_id, self.incident.incident_id) if was_there else None) or links.run(run_id)

    @property
    def facts(self) -> dict[str, str]:
        """Those that not every incident has."""
        incident = self.incident
        lead = incident.members[0] if incident.members else None
        commits = incident.commits and f"commit {incident.commits}"
        named = {
            "Changed" if lead else "Fixed in": (lead and lead.changes) or commits,
            "Also": "; ".join(incident_remarks(incident)),
            "Grouped": f"as {incident.reason}" if incident.case_count > 1 or len(incident.jobs) > 1 else None,
            "Known as": incident.known_as,
            "Owner": incident.owner,
        }
        return {label: text for label, text in named.items() if text}


def standing_of(incident: Incident) -> Standing:
    """Whatever fails the gate is red, also if it is ongoing."""
    is_incomplete = any(one.leaves_run_incomplete and not one.known_as for one in incident.members)
    return Standing(incident.standing.title(), "k-bad" if is_incomplete else _TONES.get(incident.standing, "k-bad"))


def status_of(regression: Regression) -> str:
    return "Known" if regression.known_as else "New" if regression.is_new else "Ongoing"


def added_cause(incident: Incident, cause: str | None) -> str | None:
    """A diagnosis's sentence, unless the incident's title already says it."""
    return cause if cause and cause.rstrip(".") not in incident.title else None


def kind_title(kind: str) -> str:
    return kinds()[kind].title


def size_of(incident: Incident) -> str:
    cases = counted(incident.case_count, "case") if incident.case_count else ""
    jobs = counted(len(incident.jobs), "job") if len(incident.jobs) > bool(cases) else ""
    return " in ".join(filter(None, (cases, jobs))) or "the run"


def member_records(members: Iterable[Regression]) -> list[dict[str, str | None]]:
    return [
        {
            "run_id": one.run_id,
            "status": status_of(one),
            "kind": kind_title(one.kind),
            "job": one.job,
            "case_name": one.case_name,
            "detail": one.detail,
            "since_run_id": None if one.is_new else one.since_run_id,
            "known_as": one.known_as,
        }
        for one in members
    ]


def members_listing(members: Sequence[Regression], most: int) -> Listing:
    return listing_of(member_records(members[:most]), len(members), hidden=("run_id",))
