"""Which runs `kdump check` judges, against what, and what else makes them fail."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from kdump_etl.answers.gate.evidence import Row
from kdump_etl.answers.gate.judging import judge, judge_runs
from kdump_etl.answers.gate.verdict import Verdict, some
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError

# Runs of one `setup` differ at most in their branch. Detected facts never keep runs apart.
_RUNS = """
select run_id, started_at, series, branch,
    [if('suite' in detected, null, suite), if('soc' in detected, null, soc)]::varchar as setup,
    internal.name_order(run_id) as name_order,
    regexp_replace(run_id, '[0-9]+', '0', 'g') as name_form
from runs
order by started_at nulls first, name_order
"""


@dataclass(frozen=True)
class Policy:
    baseline: str | None = None
    against: str | None = None
    require_baseline: bool = False
    fail_on_ongoing: bool = False
    max_age: timedelta | None = None


def check(session: Session, run_id: str | None, policy: Policy) -> list[Verdict]:
    """The verdict on one run, or on the latest of every series."""
    run_id_or_latest = session.run_id(run_id)
    runs = {run["run_id"]: run for run in session.rows(_RUNS)}
    if policy.baseline is not None:
        pinned = runs[session.run_id(policy.baseline)]
        alike = [run["run_id"] for run in runs.values() if run["setup"] == pinned["setup"]]
        verdicts = [judge(session, alike[-1] if run_id is None else run_id, baseline=policy.baseline)]
    elif policy.against is not None:
        chosen = _proposed(list(runs.values()), policy.against) if run_id is None else [runs[run_id_or_latest]]
        verdicts = [judge(session, run["run_id"], baseline=_tip(runs, run, policy.against)) for run in chosen]
    else:
        chosen = _latest(list(runs.values())) if run_id is None else [runs[run_id_or_latest]]
        verdicts = judge_runs(session, [run["run_id"] for run in chosen])
    for verdict in verdicts:
        _apply(policy, verdict)
        verdict.notes += _undated(runs, runs[verdict.run_id])
    return verdicts


def _latest(runs: list[Row]) -> list[Row]:
    """Of each series. A job that died early leaves no time, so only its number shows that it came after the others."""
    latest = {run["series"]: run for run in runs}
    numbered_later = {
        run["series"]: run
        for run in runs
        for last in [latest[run["series"]]]
        if run["started_at"] is None and run["name_form"] == last["name_form"]
        if run["name_order"] > last["name_order"]
    }
    return [*latest.values(), *numbered_later.values()]


def _undated(runs: dict[str, Row], judged: Row) -> list[str]:
    """Runs with no start time come first, which misplaces them among runs that have one."""
    series = [run for run in runs.values() if run["series"] == judged["series"]]
    undated = [run["run_id"] for run in reversed(series) if run["started_at"] is None]
    if len(undated) in (0, len(series)):
        return []
    return [f"No start time, so taken as the earliest: {some(undated)}. `kdump runs set --started-at` gives one."]


def _proposed(runs: list[Row], target: str) -> list[Row]:
    """The latest runs of the branch that ran last, other than the target."""
    others = [run for run in runs if run["branch"] != target]
    if not others:
        raise KdumpError(f"every run is of branch {target!r}; load the one to judge with `kdump ingest --branch NAME`")
    return _latest([run for run in others if run["branch"] == others[-1]["branch"]])


def _tip(runs: dict[str, Row], judged: Row, branch: str) -> str:
    """The latest run of a branch with the same suite and SoC."""
    alike = [run for run in runs.values() if run["setup"] == judged["setup"] and run is not judged]
    if on_branch := [run["run_id"] for run in alike if run["branch"] == branch]:
        return on_branch[-1]
    branches = some((run["branch"] for run in reversed(alike) if run["branch"]), 5) or "none"
    raise KdumpError(
        f"no other run of branch {branch!r} has the suite and SoC of {judged['run_id']!r}; branches that do: {branches}"
    )


def _apply(policy: Policy, verdict: Verdict) -> None:
    verdict.fails_on_ongoing = policy.fail_on_ongoing
    if policy.require_baseline and not verdict.has_baseline:
        verdict.errors.append("nothing could be compared, and --require-baseline is set")
    if policy.max_age is None:
        return
    if verdict.started_at is None:
        verdict.errors.append("the run has no start time for --max-age to judge; state one with --started-at")
    elif (age := datetime.now(UTC) - verdict.started_at) > policy.max_age:
        verdict.errors.append(f"the run is {_in_words(age)} old, and --max-age is {_in_words(policy.max_age)}")


def _in_words(length: timedelta) -> str:
    hours = length / timedelta(hours=1)
    return f"{hours:.3g} hours" if hours < 72 else f"{hours / 24:.0f} days"
