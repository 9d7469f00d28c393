"""What a report says. The dashboard's overview shows the same."""

from dataclasses import dataclass
from functools import cached_property

import duckdb
import pyarrow as pa

from kdump_etl.answers.diagnosis.model import Diagnosis, explain
from kdump_etl.answers.gate.evidence import Evidence
from kdump_etl.answers.gate.judging import judge, verdict_from
from kdump_etl.answers.gate.verdict import Regression, Verdict
from kdump_etl.derive.session import Session
from kdump_etl.output.diagnosis.outline import Section, outline
from kdump_etl.output.report.cards import Card, cards
from kdump_etl.output.report.grid import Grid, grid
from kdump_etl.output.report.listing import Listing, listing_of

# These bound the size of a page, whatever the size of the night.
RUNS_SHOWN = 21
_CARDS_OF_A_KIND = 10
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
class Regressions:
    """The first few of each kind in full, and a line for each of the rest."""

    cards: list[Card]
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
    def new(self) -> Regressions:
        return self._regressions(self.verdict.new)

    @property
    def ongoing(self) -> Regressions:
        return self._regressions(self.verdict.ongoing)

    @staticmethod
    def listed(verdict: Verdict) -> Listing:
        """A line for each regression of another run."""
        names = ("kind", "job", "case_name", "detail", "since_run_id")
        rows = ([getattr(one, name) for name in names] for one in (*verdict.new, *verdict.ongoing))
        return listing_of(names, rows, _CARDS_OF_A_KIND)

    def diagnoses_of(self, regression: Regression) -> list[Section]:
        return outline([one for one in self._diagnoses if _explains(one, regression)])[:_DIAGNOSES]

    @cached_property
    def other_diagnoses(self) -> list[Section]:
        """Faults and memory shortages that are no regression."""
        regressions = [*self.verdict.new, *self.verdict.ongoing]
        others = [one for one in self._diagnoses if not any(_explains(one, each) for each in regressions)]
        return outline(others)[:_DIAGNOSES]

    @property
    def grid(self) -> Grid:
        return grid(self._session, self._runs, self.verdicts)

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

    @cached_property
    def _cards(self) -> dict[Regression, Card]:
        chosen: list[Regression] = []
        for group in (self.verdict.new, self.verdict.ongoing):
            for kind in dict.fromkeys(regression.kind for regression in group):
                chosen += [regression for regression in group if regression.kind == kind][:_CARDS_OF_A_KIND]
        return {card.regression: card for card in cards(self._session, chosen, self._runs)}

    def _regressions(self, group: list[Regression]) -> Regressions:
        names = ("kind", "job", "case_name", "detail", "since_run_id")
        rest = ([getattr(one, name) for name in names] for one in group if one not in self._cards)
        shown = [self._cards[one] for one in group if one in self._cards]
        return Regressions(shown, listing_of(names, rest, _LISTED_REGRESSIONS))

    @cached_property
    def _diagnoses(self) -> list[Diagnosis]:
        shortages = "from memory_events where run_id = $run and event = 'oom' limit 1"
        if not self._evidence.faults[self.verdict.run_id] and not self._session.rows(shortages, self._run):
            return []  # Diagnosis is the dearest part of a report, even where there is nothing to explain.
        return [one for one in explain(self._session, self.verdict.run_id) if not one.is_remark]


def _explains(diagnosis: Diagnosis, regression: Regression) -> bool:
    if diagnosis.fault_id is None:
        return regression.kind == "case_failed" and diagnosis.case_name == regression.case_name
    return diagnosis.signature == regression.signature
