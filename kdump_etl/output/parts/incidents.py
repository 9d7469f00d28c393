"""An incident as a page tells it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kdump_etl.answers.gate.kinds import kinds
from kdump_etl.answers.gate.verdict import Incident, Regression
from kdump_etl.output.parts.diagnoses import Diagnoses
from kdump_etl.output.parts.evidence import Exhibit
from kdump_etl.output.parts.excerpts import Place, places_in
from kdump_etl.output.parts.listing import Listing, listing_of
from kdump_etl.wording import counted

#: By `Incident.standing`, with the CSS class that colours it.
STANDINGS = {
    "new": ("New", "k-bad"),
    "back": ("Back", "k-bad"),
    "spreads": ("Spreads", "k-bad"),
    "ongoing": ("Ongoing", "k-warn"),
    "known": ("Known", "k-quiet"),
    "fixed": ("Fixed", "k-good"),
}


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


def kind_title(kind: str) -> str:
    return kinds()[kind].title


def size_of(incident: Incident) -> str:
    cases = counted(incident.case_count, "case") if incident.case_count else ""
    jobs = counted(len(incident.jobs), "job") if len(incident.jobs) > 1 or not cases else ""
    return " in ".join(filter(None, (cases, jobs)))


def member_records(members: Iterable[Regression]) -> list[dict[str, str | None]]:
    return [
        {
            "run_id": one.run_id,
            "status": "Known" if one.known_as else "New" if one.is_new else "Ongoing",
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
