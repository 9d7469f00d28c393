"""One run, beside the runs before it in its series."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

import duckdb

from kdump_etl.answers.diagnosis.model import Diagnosis, explain
from kdump_etl.answers.diagnosis.ranks import Launch, failed_launches
from kdump_etl.answers.gate.evidence import Evidence
from kdump_etl.answers.gate.judging import judge, verdict_from
from kdump_etl.answers.gate.verdict import Incident, Verdict
from kdump_etl.derive.session import Session
from kdump_etl.output.parts.diagnoses import told
from kdump_etl.output.parts.evidence import exhibits
from kdump_etl.output.parts.grid import Grid, grid_of
from kdump_etl.output.parts.incidents import IncidentDetail, members_listing
from kdump_etl.output.parts.trends import Trends, trends

RUNS_SHOWN = 21
_JOBS = """
select run_id, job, outcome, detail, cases, failed_cases, hosts, soc, cann, attempt, internal.web_link(url) as url,
    source, line_no
from jobs
where run_id = $run
order by list_position(['missing', 'died', 'unknown', 'failed', 'passed'], outcome), job
"""
_CARDS = """
select $run as run_id, host, chip_id, die_id, is_suspect, fault_count, kernel_count, use_count, lone_kernels,
    first_run_id, last_run_id
from card_health
order by is_suspect desc, fault_count desc, host, chip_id, die_id
"""
_FLAKY = """
select $run as run_id, * exclude (series) replace (round(failure_rate, 2) as failure_rate)
from flaky_cases
where series = (select series from runs where run_id = $run)
order by failure_rate desc, job, case_name
"""
_PROBLEMS = """
select run_id, severity, code, source, line_no, byte_offset, message
from problems
where run_id = $run
order by list_position(['error', 'warning', 'info'], severity), source, line_no, byte_offset, code
"""


class Night:
    """Each part is queried when a page first asks for it. The rows of a relation have `run_id`, for their links."""

    def __init__(self, evidence: Evidence, runs: Mapping[str, str], baseline: str | None = None) -> None:
        """`runs` labels the runs, oldest first; the last is the one to tell. The evidence may be of more."""
        self._evidence, self._baseline = evidence, baseline
        self.session, self.runs, self.run_id = evidence.session, runs, list(runs)[-1]
        self._run = {"run": self.run_id}

    @cached_property
    def verdict(self) -> Verdict:
        if self._baseline is None:
            return verdict_from(self._evidence, self.run_id)
        return judge(self.session, self.run_id, baseline=self._baseline)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """Of all its runs."""
        return [*(verdict_from(self._evidence, run_id) for run_id in list(self.runs)[:-1]), self.verdict]

    def facts(self, run_id: str) -> dict[str, str]:
        """Of one of its runs."""
        run = self._evidence.loads[run_id]
        named = {
            "started": run["started_at"] and f"{run['started_at']:%Y-%m-%d %H:%M %Z}",
            "suite": run["suite"],
            "branch": run["branch"],
            "commit": run["commit_sha"],
            "CANN": run["cann"],
            "SoC": run["soc"],
            "host": run["host"],
        }
        return {name: value for name, value in (named | (run["labels"] or {})).items() if value}

    def details(self, incidents: Sequence[Incident], *, members: int, diagnoses: int) -> list[IncidentDetail]:
        """Of some of the run's incidents, with at most so many members and diagnoses each."""
        leads = [incident.members[0] for incident in incidents if incident.members]
        shown = {exhibit.regression: exhibit for exhibit in exhibits(self.session, leads, self.runs)}
        nights = [{one.incident_id: one for one in verdict.incidents} for verdict in self.verdicts]
        return [
            IncidentDetail(
                incident,
                [
                    (run_id, label, night.get(incident.incident_id))
                    for (run_id, label), night in zip(self.runs.items(), nights, strict=True)
                ],
                members_listing(incident.members, members),
                shown[incident.members[0]] if incident.members else None,
                told(self.diagnoses.get(incident.incident_id, []), self.launches, diagnoses),
            )
            for incident in incidents
        ]

    @cached_property
    def explained(self) -> list[Diagnosis]:
        """Every fault and root failure of the run."""
        return explain(self.session, self.run_id) if self._has_failures else []

    @cached_property
    def diagnoses(self) -> dict[str | None, list[Diagnosis]]:
        """By the incident that they explain. Under None are the faults and failures that are no regression."""
        members = [member for incident in self.verdict.incidents for member in incident.members]
        of_signatures = {member.signature: member.incident_id for member in members if member.signature}
        of_cases = {(one.job, one.case_name): one.incident_id for one in members if one.kind == "case_failed"}
        found = defaultdict(list)
        for one in self.explained:
            if not one.is_remark:
                place = one.record["job"], one.case_name
                found[of_signatures.get(one.signature or "") or of_cases.get(place)].append(one)
        return dict(found)

    @cached_property
    def launches(self) -> list[Launch]:
        return failed_launches(self.session, self.run_id) if self._has_failures else []

    def grid(self, most: int, *, skipped: int = 0, containing: str = "", job: str | None = None) -> Grid:
        return grid_of(self.session, self.runs, self.verdicts, most, skipped=skipped, containing=containing, job=job)

    def trends(self, most: int) -> list[Trends]:
        return trends(self.session, self.run_id, self.runs, most)

    @property
    def jobs(self) -> duckdb.DuckDBPyRelation:
        return self.session.sql(_JOBS, self._run)

    @property
    def cards(self) -> duckdb.DuckDBPyRelation:
        """Those that have faulted, in any run of the lake."""
        return self.session.sql(_CARDS, self._run)

    @property
    def flaky(self) -> duckdb.DuckDBPyRelation:
        return self.session.sql(_FLAKY, self._run)

    @property
    def problems(self) -> duckdb.DuckDBPyRelation:
        return self.session.sql(_PROBLEMS, self._run)

    @cached_property
    def _has_failures(self) -> bool:
        """Diagnosis is the dearest part of a page, even where there is nothing to explain."""
        return bool(self.session.rows("from failures where run_id = $run limit 1", self._run))


def shown_runs(session: Session, run_id: str, run_count: int = RUNS_SHOWN) -> dict[str, str]:
    """A run and those before it, oldest first, with their labels."""
    query = "select run_id, label from internal.recent_runs($run, $count) order by run_no"
    return dict(session.sql(query, {"run": run_id, "count": run_count}).fetchall())


def nights_of(lake: Session, baselines: Mapping[str, str | None], run_count: int = RUNS_SHOWN) -> list[Night]:
    """Of several runs, each with its baseline or None. They share the queries behind their verdicts."""
    shown = {run_id: shown_runs(lake, run_id, run_count) for run_id in baselines}
    evidence = Evidence(lake, [run_id for runs in shown.values() for run_id in runs])
    return [Night(evidence, shown[run_id], baseline) for run_id, baseline in baselines.items()]


def night_of(lake: Session, run_id: str, run_count: int = RUNS_SHOWN) -> Night:
    return nights_of(lake, {run_id: None}, run_count)[0]
