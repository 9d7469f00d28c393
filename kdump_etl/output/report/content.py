"""What a report says. The dashboard's overview shows the same."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import duckdb
import pyarrow as pa

from kdump_etl.answers.diagnosis.model import Diagnosis, explain
from kdump_etl.answers.gate.evidence import Evidence
from kdump_etl.answers.gate.judging import judge, verdict_from
from kdump_etl.answers.gate.verdict import Incident, Regression, Verdict
from kdump_etl.derive.session import Session
from kdump_etl.output.diagnosis.outline import Section, outline
from kdump_etl.output.report.cards import Card, cards
from kdump_etl.output.report.grid import Grid
from kdump_etl.output.report.listing import Listing, listing_of
from kdump_etl.output.report.trends import Trends, trends

# These bound the size of a page, whatever the size of the night.
RUNS_SHOWN = 21
_CARDS = 15
_DIAGNOSES = 10
_LISTED_REGRESSIONS = 500

_FACTS = """
select
    strftime(started_at, '%Y-%m-%d %H:%M UTC') as started, suite, branch, commit_sha as commit, cann as "CANN",
    soc as "SoC", host, labels
from runs where run_id = $run
"""
DEVICES = """
select host, chip_id, die_id, if(is_suspect, 'yes', 'no') as is_suspect, fault_count, kernel_count, use_count,
    lone_kernels, first_run_id, last_run_id
from card_health
order by card_health.is_suspect desc, fault_count desc, host, chip_id, die_id
"""
_JOBS = """
select job, outcome, detail, cases, failed_cases, array_to_string(hosts, ', ') as hosts, soc, cann, attempt, url
from jobs
where run_id = $run
order by list_position(['missing', 'died', 'unknown', 'failed', 'passed'], outcome), job
"""
_FLAKY = """
select * exclude (series) replace (round(failure_rate, 2) as failure_rate)
from flaky_cases
where series = (select series from runs where run_id = $run)
order by failure_rate desc, job, case_name
"""
_PROBLEMS = """
select severity, code, source, line_no, byte_offset, message
from problems
where run_id = $run
order by list_position(['error', 'warning', 'info'], severity), source, line_no, byte_offset, code
limit 10000
"""


def shown_runs(session: Session, run_id: str, run_count: int = RUNS_SHOWN) -> dict[str, str]:
    """The runs that a report on this one shows, oldest first, with their labels."""
    query = "select run_id, label from internal.recent_runs($run, $count) order by run_no"
    return dict(session.sql(query, {"run": run_id, "count": run_count}).fetchall())


@dataclass(frozen=True)
class Incidents:
    """The worst few, each with a card of the regression that tells it best, and a line for every other regression."""

    cards: list[tuple[Incident, Card]]
    rest: Listing


class Report:
    """Each part is queried when a page first asks for it."""

    def __init__(self, lake: Session, run_id: str, run_count: int = RUNS_SHOWN, *, baseline: str | None = None) -> None:
        """On a run, and the runs before it."""
        self._run, self._runs = {"run": run_id}, shown_runs(lake, run_id, run_count)
        self._evidence = Evidence(lake, list(self._runs))
        self._session = self._evidence.session
        self.verdicts = [verdict_from(self._evidence, shown) for shown in self._runs]
        if baseline is not None:
            self.verdicts[-1] = judge(lake, run_id, baseline=baseline)
        self.verdict = self.verdicts[-1]
        #: On the latest runs of other series.
        self.other_verdicts: list[Verdict] = []

    @cached_property
    def facts(self) -> list[tuple[str, str]]:
        [row] = self._session.rows(_FACTS, self._run)
        labels = row.pop("labels") or {}
        return [(name, value) for name, value in (*row.items(), *labels.items()) if value]

    @property
    def new(self) -> Incidents:
        return self._incidents([incident for incident in self._unmuted if incident.news])

    @property
    def ongoing(self) -> Incidents:
        return self._incidents([incident for incident in self._unmuted if not incident.news])

    def diagnoses_of(self, incident: Incident) -> list[Section]:
        return outline(self._diagnoses[incident.incident_id])[:_DIAGNOSES]

    @cached_property
    def other_diagnoses(self) -> list[Section]:
        """Faults and failures that are no regression."""
        return outline(self._diagnoses[None])[:_DIAGNOSES]

    @property
    def trends(self) -> list[Trends]:
        return trends(self._session, self.verdict.run_id, self._runs)

    @property
    def grid(self) -> Grid:
        return Grid(self._session, self._runs, self.verdicts)

    @property
    def story(self) -> duckdb.DuckDBPyRelation:
        """The rows of `regressions` for the runs shown, latest first."""
        rows = [one for verdict in reversed(self.verdicts) for one in verdict.new]
        return self._relation(rows, ("run_id", "kind", "job", "case_name", "detail", "baseline_run_id"))

    @property
    def known(self) -> duckdb.DuckDBPyRelation:
        """What known issues mute in this run."""
        return self._relation(self.verdict.known, ("known_as", "kind", "job", "case_name", "detail", "since_run_id"))

    def _relation(self, rows: list[Regression], names: tuple[str, ...]) -> duckdb.DuckDBPyRelation:
        columns = {name: pa.array([getattr(one, name) for one in rows], pa.string()) for name in names}
        return self._session.connection.from_arrow(pa.table(columns))

    @property
    def jobs(self) -> duckdb.DuckDBPyRelation:
        return self._session.sql(_JOBS, self._run)

    @property
    def devices(self) -> duckdb.DuckDBPyRelation:
        return self._session.sql(DEVICES)

    @property
    def flaky(self) -> duckdb.DuckDBPyRelation:
        return self._session.sql(_FLAKY, self._run)

    @property
    def problems(self) -> duckdb.DuckDBPyRelation:
        return self._session.sql(_PROBLEMS, self._run)

    @property
    def file_count(self) -> int:
        query = "select count(*) as files from files where run_id = $run and status <> 'skipped'"
        return self._session.rows(query, self._run)[0]["files"]

    @property
    def _unmuted(self) -> list[Incident]:
        return [incident for incident in self.verdict.incidents if incident.members and not incident.known_as]

    @cached_property
    def _cards(self) -> dict[Regression, Card]:
        groups = ([one for one in self._unmuted if bool(one.news) == is_new] for is_new in (True, False))
        chosen = [incident.members[0] for group in groups for incident in group[:_CARDS]]
        return {card.regression: card for card in cards(self._session, chosen, self._runs)}

    def _incidents(self, group: list[Incident]) -> Incidents:
        names = ("incident_id", "kind", "job", "case_name", "detail", "since_run_id")
        members = (one for incident in group for one in incident.members if one not in self._cards)
        rest = listing_of(names, ([getattr(one, name) for name in names] for one in members), _LISTED_REGRESSIONS)
        return Incidents([(incident, self._cards[incident.members[0]]) for incident in group[:_CARDS]], rest)

    @cached_property
    def _diagnoses(self) -> dict[str | None, list[Diagnosis]]:
        """By the incident that they explain."""
        found: dict[str | None, list[Diagnosis]] = defaultdict(list)
        if not self._session.rows("from failures where run_id = $run limit 1", self._run):
            return found  # Diagnosis is the dearest part of a report, even where there is nothing to explain.
        members = [member for incident in self.verdict.incidents for member in incident.members]
        of_signatures = {member.signature: member.incident_id for member in members if member.signature}
        of_cases = {
            (member.job, member.case_name): member.incident_id for member in members if member.kind == "case_failed"
        }
        for one in explain(self._session, self.verdict.run_id):
            if not one.is_remark:
                place = one.record["job"], one.case_name
                found[of_signatures.get(one.signature or "") or of_cases.get(place)].append(one)
        return found
