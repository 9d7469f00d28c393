"""The stored lines around a line that an answer cites."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from kdump_etl.derive.session import Session

_LONGEST_LINE = 1500
_PLACES = pa.schema(
    [
        ("place_no", pa.int64()),
        ("run_id", pa.string()),
        ("source", pa.string()),
        ("line_no", pa.int64()),
        ("job", pa.string()),
    ]
)


class Place(NamedTuple):
    """A line of an input, as `Links.lines` takes it."""

    run_id: str
    source: str
    line_no: int
    job: str | None = None


class LogLine(NamedTuple):
    line_no: int
    time: str | None
    level: str | None
    module: str | None
    text: str

    @property
    def header(self) -> str:
        return " ".join(filter(None, (self.time, self.level, self.module)))

    @property
    def shown(self) -> str:
        text = self.text.rstrip()
        if len(text) <= _LONGEST_LINE:
            return text
        return f"{text[:_LONGEST_LINE]}… ({_LONGEST_LINE:,} of {len(text):,} characters)"


@dataclass(frozen=True)
class Excerpt:
    place: Place
    #: Of its file.
    part: str
    lines: list[LogLine]

    @property
    def path(self) -> str:
        return "/".join(filter(None, (self.part, self.place.source)))

    @property
    def text(self) -> str:
        """With a mark before the cited line."""
        marks = (">" if line.line_no == self.place.line_no else " " for line in self.lines)
        return "\n".join(
            " ".join(filter(None, (mark, str(line.line_no), line.header, line.shown)))
            for mark, line in zip(marks, self.lines, strict=True)
        )


def places_in(records: Iterable[Mapping[str, Any]]) -> Iterator[Place]:
    """Of the rows that name a line."""
    for record in records:
        if record.get("source") and record.get("line_no"):
            yield Place(record["run_id"], record["source"], record["line_no"], record.get("job"))


def excerpts(session: Session, places: Iterable[Place], reach: int = 5) -> dict[Place, list[Excerpt]]:
    """Of the places that are stored: one for each file of that name, with `reach` lines before and after."""
    wanted = list(dict.fromkeys(places))
    found: dict[Place, list[Excerpt]] = defaultdict(list)
    if wanted:
        rows = [{"place_no": number, **place._asdict()} for number, place in enumerate(wanted)]
        session.connection.register("wanted_places", pa.Table.from_pylist(rows, _PLACES))
        for row in session.rows("from internal.log_excerpts('wanted_places', $1)", [reach]):
            place = wanted[row["place_no"]]
            found[place].append(Excerpt(place, row["part"], [LogLine(**line) for line in row["lines"]]))
    return dict(found)
