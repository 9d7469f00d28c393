"""Diagnoses on a page: each cause once, with its ranks, and with the lines that it cites as links."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from kdump_etl.answers.diagnosis.model import Diagnosis, Record
from kdump_etl.answers.diagnosis.ranks import Launch
from kdump_etl.output.diagnosis.outline import IN_FULL, Section, outline
from kdump_etl.output.diagnosis.ranks import launch_section
from kdump_etl.output.parts.excerpts import Place, places_in
from kdump_etl.output.parts.listing import Listing, listing_of

_MOST_LAUNCHES, _MOST_RANKS = 3, 32
_RANK_COLUMNS = ("run_id", "job", "rank", "state", "host", "pid", "reason", "source", "line_no")
_STATES = ("root", "missing", "other", "waiting")
#: The end of a citation, as `wording.place` writes it.
_LINE_NUMBER = re.compile(r":(\d{1,18})\b")


@dataclass(frozen=True)
class Diagnoses:
    #: In one sentence, if they have one that says more than an error's own words.
    cause: str | None
    sections: list[Section]
    #: Distinct causes: those that the sections tell, and all that there are.
    shown_count: int
    total: int
    #: The verdict on each multi-rank launch, and its ranks.
    launches: list[tuple[Section, Listing]]
    launch_total: int
    #: The lines that its records name. The first shows the first cause best.
    places: list[Place]

    def __bool__(self) -> bool:
        return bool(self.sections or self.launches)

    @property
    def cited(self) -> list[Place]:
        """The places that its text and its tables name."""
        sections = (*(section for section, _ in self.launches), *self.sections)
        lines = (line for section in sections for lines in section.facts.values() for line in lines)
        named = [place for line in lines for _, place in self.pieces(line) if place]
        return [*named, *(place for _, ranks in self.launches for place in places_in(ranks.records))]

    def pieces(self, line: str) -> Iterator[tuple[str, Place | None]]:
        """A line of a section, cut around its citations."""
        start = 0
        for number in _LINE_NUMBER.finditer(line):
            for place in self._by_line.get(int(number[1]), ()):
                if line.endswith(place.source, start, number.start()):
                    begin = number.start() - len(place.source)
                    yield from ((line[start:begin], None), (line[begin : number.end()], place))
                    start = number.end()
                    break
        yield line[start:], None

    @cached_property
    def _by_line(self) -> dict[int, list[Place]]:
        """The longest names first, since one may end in another. Where jobs share a name, the text may mean any."""
        jobs = defaultdict(set)
        for place in self.places:
            jobs[place._replace(job=None)].add(place.job)
        found = defaultdict(list)
        for place in sorted(jobs, key=lambda place: -len(place.source)):
            found[place.line_no].append(place._replace(job=jobs[place].pop()) if len(jobs[place]) == 1 else place)
        return found


def by_cause(diagnoses: Sequence[Diagnosis]) -> list[list[Diagnosis]]:
    """Those that say the same are together. The order is kept."""
    groups = defaultdict(list)
    for one in diagnoses:
        groups[one.signature, one.is_remark, one.fault_id and one.cause].append(one)
    return list(groups.values())


def told(diagnoses: Sequence[Diagnosis], launches: Sequence[Launch], most: int, *, skipped: int = 0) -> Diagnoses:
    """`most` causes after the first `skipped`, and those of the run's launches in which they lie."""
    causes = by_cause(diagnoses)
    shown = causes[skipped : skipped + most]
    batches = ([one for cause in shown[at : at + IN_FULL] for one in cause] for at in range(0, len(shown), IN_FULL))
    members = [one for cause in shown for one in cause]
    ids = {name for one in members for name in one.ids} if launches else set()
    own = [launch for launch in launches if launch.failure_ids & ids]
    places = [place for one in members for place in _places(one.record, _cited(one.record))]
    places += [place for launch in own[:_MOST_LAUNCHES] for place in _places(launch.ranks[0], launch.ranks)]
    return Diagnoses(
        _cause(diagnoses, own),
        [section for batch in batches for section in outline(batch)],
        len(shown),
        len(causes),
        [(launch_section(launch), _ranks(launch)) for launch in own[:_MOST_LAUNCHES]],
        len(own),
        places,
    )


def _cause(diagnoses: Sequence[Diagnosis], launches: Sequence[Launch]) -> str | None:
    if named := [launch.verdict for launch in launches if launch.in_state("root")]:
        return named[0] if len(named) == 1 else None
    is_one = len({one.signature for one in diagnoses}) == 1
    return diagnoses[0].cause if is_one and diagnoses[0].record["kind"] != "other" else None


def _ranks(launch: Launch) -> Listing:
    ranks = sorted(launch.ranks, key=lambda rank: _STATES.index(rank["state"]))[:_MOST_RANKS]
    records = ({name: rank[name] for name in _RANK_COLUMNS} for rank in ranks)
    return listing_of(records, len(launch.ranks), hidden=("run_id", "job"))


def _cited(record: Record) -> list[Record]:
    findings = (line for finding in record.get("findings", ()) for line in finding["evidence"])
    return [*record.get("seen_in", [record]), *record.get("evidence", ()), *findings, *record["consequences"]]


def _places(owner: Record, lines: Sequence[Record]) -> Iterator[Place]:
    for line in lines:
        if line["source"] and line["line_no"]:
            yield Place(owner["run_id"], line["source"], line["line_no"], line.get("job", owner["job"]))
