"""What of a verdict someone must hear."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import xxhash

from kdump_etl.answers.gate.verdict import Incident, Verdict
from kdump_etl.load.result import RunResult
from kdump_etl.output.gate.incidents import incident_line, links_of
from kdump_etl.output.notify.message import inert


@dataclass(frozen=True)
class News:
    run_id: str
    #: The run in which it began. With `subject`, it is equal for the same news, however that is worded.
    since_run_id: str
    subject: str
    #: Its lines in a message. What comes from the run is `inert` already.
    text: str

    @property
    def mark(self) -> str:
        return xxhash.xxh3_64_hexdigest(self.subject.encode(errors="replace"))


def news_of(verdicts: Iterable[Verdict], just_loaded: Collection[str] = ()) -> Iterator[News]:
    """What fails the gate, and what began in one of the runs that were just loaded and still lasts."""
    for verdict in verdicts:
        for incident in verdict.incidents:
            unmuted = [member for member in incident.members if not member.known_as]
            if incident.news or any(verdict.fails_on(one) or one.since_run_id in just_loaded for one in unmuted):
                since = verdict.run_id if incident.news else incident.since_run_id
                yield News(verdict.run_id, since, incident.incident_id, _text(incident))
        for error in verdict.errors:
            # The age of a run that is too old grows, and it is the same news.
            subject = re.sub(r"[\d.]+ (hours|days)", "", error)
            yield News(verdict.run_id, verdict.run_id, subject, inert(f"error: {error}"))


def failed_loads(results: Iterable[RunResult]) -> Iterator[News]:
    for result in results:
        if result.error:
            yield News(result.run_id, result.run_id, "not loaded", inert(f"not loaded: {result.error}"))


def _text(incident: Incident) -> str:
    """The owner's name is the team's own text, so it may mention someone. It comes early, where no cut reaches."""
    line = incident_line(incident, with_owner=False)
    owner = f" (owner: {incident.owner})" if incident.owner else ""
    links = (f"{name}: {address.replace('@', '%40')}" for name, address in links_of(incident))
    return "\n".join((inert(f"{line.standing}: {line.kind} in {line.where}") + owner, inert(line.text), *links))
