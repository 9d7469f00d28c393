"""What a report holds. Its size has a bound, whatever the size of the night."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice

from kdump_etl.output.parts.excerpts import Excerpt, Place, excerpts, places_in
from kdump_etl.output.parts.incidents import IncidentDetail, kind_title, standing_of
from kdump_etl.output.parts.listing import Listing, Row, listing, listing_of
from kdump_etl.output.parts.overview import Overview
from kdump_etl.output.report.anchors import Anchors
from kdump_etl.output.report.chapter import Chapter

#: The incidents that are told in full, by `overview.GROUPS`, and the further ones that get a line.
_IN_FULL = {"failing": 20, "ongoing": 12, "known": 6, "fixed": 6}
_IN_BRIEF = 300
#: All incidents share these, down to a least number for each.
_MEMBERS, _LEAST_MEMBERS = 300, 10
_DIAGNOSES, _LEAST_DIAGNOSES = 20, 2
_CHAPTERS = 8
_MACHINES = _CARDS = 100
_EXCERPTS, _EXCERPT_CHARACTERS, _LINES_AROUND = 200, 250_000, 4


class Report:
    def __init__(self, overview: Overview) -> None:
        self.overview = overview
        nights = overview.nights[:_CHAPTERS]
        self.chapters = [Chapter(night, number, len(nights)) for number, night in enumerate(nights, 1)]
        self.incidents = [one for name, group in overview.groups.items() for one in group[: _IN_FULL[name]]]
        self.cards = listing(overview.nights[0].cards, _CARDS, hidden=("run_id",))

    @cached_property
    def details(self) -> list[IncidentDetail]:
        """Of `incidents`, in their order."""
        count = len(self.incidents) or 1
        members, diagnoses = max(_MEMBERS // count, _LEAST_MEMBERS), max(_DIAGNOSES // count, _LEAST_DIAGNOSES)
        found: dict[tuple[str, str], IncidentDetail] = {}
        for night in self.overview.nights:
            if own := [incident for incident in self.incidents if incident.run_id == night.run_id]:
                details = night.details(own, members=members, diagnoses=diagnoses)
                found |= {(night.run_id, detail.incident.incident_id): detail for detail in details}
        return [found[incident.run_id, incident.incident_id] for incident in self.incidents]

    @property
    def causes(self) -> dict[tuple[str, str], str | None]:
        return {(one.incident.run_id, one.incident.incident_id): one.diagnoses.cause for one in self.details}

    @cached_property
    def further_incidents(self) -> Listing:
        rest = [one for name, group in self.overview.groups.items() for one in group[_IN_FULL[name] :]]
        series_names = self.overview.series_names
        records = (
            {
                "run_id": one.run_id,
                "status": standing_of(one).word,
                "series": series_names.get(one.run_id),
                "kind": kind_title(one.kind),
                "job": one.job,
                "case_name": one.case_name,
                "cause": one.title,
                "cases": one.case_count,
                "since_run_id": one.since_run_id,
                "owner": one.owner,
            }
            for one in rest[:_IN_BRIEF]
        )
        return listing_of(records, len(rest), hidden=("run_id",))

    @cached_property
    def machines(self) -> list[tuple[str, list[Row], list[Row]]]:
        """Each with its jobs and its cards that have faulted. Those with such cards come first."""
        return [(host, *rows) for host, rows in islice(self._by_host.items(), _MACHINES)]

    @property
    def machine_count(self) -> int:
        return len(self._by_host)

    @cached_property
    def cited(self) -> list[Place]:
        """The lines that the report names, the most telling first."""
        return list(dict.fromkeys(filter(None, self._cited())))

    @cached_property
    def excerpts(self) -> dict[Place, list[Excerpt]]:
        """Of the first cited lines that are stored."""
        wanted = self.cited[:_EXCERPTS]
        found = excerpts(self.overview.nights[0].session, wanted, _LINES_AROUND)
        stored = [place for place in wanted if place in found]
        sizes = accumulate(sum(len(line.shown) for one in found[place] for line in one.lines) for place in stored)
        return {place: found[place] for place, size in zip(stored, sizes, strict=True) if size <= _EXCERPT_CHARACTERS}

    @cached_property
    def links(self) -> Anchors:
        """`report.html.j2` gives each of these names to an element."""
        anchors = Anchors()
        for chapter in self.chapters:
            anchors.add(chapter.name, "run", chapter.night.run_id)
        for chapter in self.chapters:
            _add_chapter(anchors, chapter)
        numbers = {night.run_id: number for number, night in enumerate(self.overview.nights, 1)}
        for one in self.incidents:
            suffix = f"-{numbers[one.run_id]}" if numbers[one.run_id] > 1 else ""
            anchors.add(f"incident-{one.incident_id}{suffix}", "incident", one.run_id, one.incident_id)
        for number, (host, _, _) in enumerate(self.machines):
            anchors.add(f"machine-{number}", "machine", host)
        for number, place in enumerate(self.excerpts):
            anchors.add(f"lines-{number}", "lines", *place)
        return anchors

    @cached_property
    def _by_host(self) -> dict[str, tuple[list[Row], list[Row]]]:
        found: dict[str, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
        for card in self.cards.records:
            if card["host"]:
                found[card["host"]][1].append(card)
        for job in (job for chapter in self.chapters for job in chapter.jobs.records):
            for host in job["hosts"]:
                found[host][0].append(job)
        return found

    def _cited(self) -> Iterator[Place | None]:
        yield from (detail.first_place for detail in self.details)
        for chapter in self.chapters:
            yield from places_in(chapter.jobs.records)
        for detail in self.details:
            yield from detail.diagnoses.cited
            yield from places_in(detail.exhibit.rows.records if detail.exhibit else ())
        for chapter in self.chapters:
            yield from chapter.other_diagnoses.cited
            yield from places_in(chapter.problems.records)
        histories = [spells for chapter in self.chapters for _, spells in chapter.spells]
        by_age = sorted((pair for spells in histories for pair in enumerate(spells)), key=lambda pair: pair[0])
        yield from (spell.place for _, spell in by_age)


def _add_chapter(anchors: Anchors, chapter: Chapter) -> None:
    name, runs = chapter.name, chapter.night.runs
    for number, (verdict, _) in enumerate(chapter.story):
        anchors.add(f"{name}-run-{number}", "run", verdict.run_id)
    for number, job in enumerate(chapter.jobs.records):
        anchors.add(f"{name}-job-{number}", "job", job["run_id"], job["job"])
    for number, (row, spells) in enumerate(chapter.spells):
        for spell_no, spell in enumerate(spells):
            for run_id in spell.run_ids:
                anchors.add(f"{name}-case-{number}-{spell_no}", "case", run_id, row.job, row.case_name)
    for number, metric in enumerate(chapter.metrics):
        for run_no, run_id in enumerate(runs):
            anchors.add(f"{name}-metric-{number}-{run_no}", "metric", run_id, *metric)
