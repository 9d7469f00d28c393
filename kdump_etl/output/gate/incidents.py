"""An incident in one line."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from kdump_etl.answers.gate.verdict import Incident, Verdict, case_label, some
from kdump_etl.wording import counted

#: Of those that fail the gate, of the ongoing ones, and of the known ones.
_MOST_LINES = 15
#: `known_as` is a reason, and then perhaps a link.
_LINK_AT_END = re.compile(r"(?<!\S)https?://[\w.~:/?#@!$&+,;=%-]+\Z", re.ASCII)


class IncidentLine(NamedTuple):
    standing: str
    kind: str
    #: Its case, or its job and how many cases.
    where: str
    text: str


def incident_line(incident: Incident, *, with_owner: bool = True) -> IncidentLine:
    owner = f" (owner: {incident.owner})" if with_owner and incident.owner else ""
    return IncidentLine(incident.standing, incident.kind, where_of(incident), (_text(incident) + owner).lstrip())


def links_of(incident: Incident) -> list[tuple[str, str]]:
    """Each with its name. They hold no character that is special in a link of HTML or Markdown."""
    commits = "commits that fixed it" if incident.status == "fixed" else "commits"
    known = _LINK_AT_END.search(incident.known_as or "")
    named = (("CI job", incident.url), (commits, incident.commits_url), ("known issue", known and known[0]))
    return [(name, url) for name, url in named if url]


def new_links(verdict: Verdict) -> dict[tuple[str, str], None]:
    """Those of the first new incidents, each once, named with its job. Then the commits of what is fixed."""
    news = [incident for incident in verdict.incidents if incident.news][:_MOST_LINES]
    fixes = [one.commits_url for one in verdict.incidents if one.status == "fixed" and one.commits_url]
    return dict.fromkeys(
        (f"{name} {incident.job}".strip() if url == incident.url else name, url)
        for incident in news
        for name, url in links_of(incident)
    ) | dict.fromkeys(("commits of the fix", url) for url in fixes[:_MOST_LINES])


def verdict_lines(verdict: Verdict) -> list[IncidentLine]:
    """Worst first. What is fixed is among the verdict's notes."""
    present = [incident for incident in verdict.incidents if incident.members]
    groups = groupby(present, lambda incident: (bool(incident.news), bool(incident.known_as)))
    return [line for _, incidents in groups for line in cut_lines(list(incidents))]


def cut_lines(incidents: Sequence[Incident]) -> Iterator[IncidentLine]:
    shown = incidents if len(incidents) <= _MOST_LINES + 1 else incidents[:_MOST_LINES]
    yield from map(incident_line, shown)
    if rest := incidents[len(shown) :]:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(one.kind for one in rest).most_common())
        yield IncidentLine(rest[0].standing, "", f"{len(rest):,} more incidents", f"{kinds}; see the view `incidents`")


def where_of(incident: Incident) -> str:
    if incident.case_count <= 1 and len(incident.jobs) <= 1:
        return case_label(incident.job, next(iter(incident.cases), "")) or "(no case)"
    jobs = counted(len(incident.jobs), "job") if len(incident.jobs) > 1 else "".join(incident.jobs)
    return case_label(jobs, counted(incident.case_count, "case") if incident.case_count else "")


def incident_remarks(incident: Incident) -> list[str]:
    """What its other members add to its title."""
    if not incident.members:
        return []
    lead, *followers = incident.members
    followed_by = {follower.kind for follower in followers}
    is_one_case = not (incident.case_count > 1 and incident.cases) and len(incident.jobs) <= 1
    remarks = ["the test failed"] if is_one_case and "case_failed" in followed_by - {lead.kind} else []
    remarks += ["the job died"] if "job_died" in followed_by else []
    spreads = incident.standing == "spreads" and len(incident.news) < len(incident.members)
    if spreads or 0 < len({member.job for member in incident.news}) < len(incident.jobs):
        remarks.append(f"new in {some((member.label for member in incident.news), 2)}")
    return remarks + [member.detail for member in followers if member.kind == "not_as_known"][:1]


def _text(incident: Incident) -> str:
    parts = [incident.title.removesuffix(".")]
    if incident.title:
        if incident.case_count > 1 and incident.cases:
            parts[0] += f" [{incident.reason}: {some(incident.cases, 2, total=incident.case_count)}]"
        elif len(incident.jobs) > 1:
            parts[0] += f" [{incident.reason}: {some(incident.jobs, 2)}]"
        parts += incident_remarks(incident)
        parts += [f"changed: {lead.changes}" for lead in incident.members[:1] if lead.changes]
    since = f"since {incident.since_run_id}" if incident.since_run_id != incident.run_id else ""
    text = ": ".join(filter(None, (since, "; ".join(parts))))
    return " ".join(filter(None, (text, incident.known_as and f"[{incident.known_as}]")))
