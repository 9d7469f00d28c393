"""Which runs `kdump check` judges, against what, and what else makes them fail."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from kdump_etl.answers.gate.evidence import Row
from kdump_etl.answers.gate.judging import judge, judge_runs
from kdump_etl.answers.gate.series import Lineup, latest
from kdump_etl.answers.gate.verdict import Verdict, some
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError


@dataclass(frozen=True)
class Policy:
    baseline: str | None = None
    against: str | None = None
    require_baseline: bool = False
    fail_on_ongoing: bool = False
    max_age: timedelta | None = None


def check(session: Session, run_id: str | None, policy: Policy) -> list[Verdict]:
    """The verdict on one run, or on the latest of every live series."""
    lineup = Lineup(session)
    chosen = choose(session, lineup, run_id, baseline=policy.baseline, against=policy.against)
    if policy.baseline is None and policy.against is None:
        verdicts = judge_runs(session, list(chosen))
        verdicts[0].notes += lineup.notes if run_id is None else []
    else:
        verdicts = [judge(session, judged, baseline=baseline) for judged, baseline in chosen.items()]
    for verdict in verdicts:
        _apply(policy, verdict)
        verdict.notes += _undated(lineup.runs, lineup.runs[verdict.run_id])
    return verdicts


def choose(
    session: Session, lineup: Lineup, run_id: str | None, *, baseline: str | None = None, against: str | None = None
) -> dict[str, str | None]:
    """The runs that these arguments mean, each with its baseline."""
    given = session.run_id(run_id)
    if baseline is not None:
        setup = lineup.runs[session.run_id(baseline)]["setup"]
        alike = [run["run_id"] for run in lineup.present if run["setup"] == setup] or [baseline]
        return {alike[-1] if run_id is None else given: baseline}
    if against is not None:
        proposed = _proposed(lineup.present, against) if run_id is None else [lineup.runs[given]]
        return {run["run_id"]: _tip(lineup.present, run, against) for run in proposed}
    return dict.fromkeys([run["run_id"] for run in lineup.live] if run_id is None else [given])


def _undated(runs: dict[str, Row], judged: Row) -> list[str]:
    """Runs with no start time come first, which misplaces them among runs that have one."""
    series = [run for run in runs.values() if run["series"] == judged["series"]]
    undated = [run["run_id"] for run in reversed(series) if run["started_at"] is None]
    if len(undated) in (0, len(series)):
        return []
    return [
        (
            f"No start time, so counted as the oldest runs: {some(undated)}. Give them one with `kdump runs "
            "set --started-at`."
        )
    ]


def _proposed(runs: list[Row], target: str) -> list[Row]:
    """The latest runs of the branch that ran last, other than the target."""
    others = [run for run in runs if run["branch"] != target]
    if not others:
        raise KdumpError(
            f"every run is of branch {target!r}, so there is nothing to compare with it; load the run to judge with "
            "`kdump ingest --branch NAME`"
        )
    return latest([run for run in others if run["branch"] == others[-1]["branch"]])


def _tip(runs: list[Row], judged: Row, branch: str) -> str:
    """The latest run of a branch with the same suite and SoC."""
    alike = [run for run in runs if run["setup"] == judged["setup"] and run is not judged]
    if on_branch := [run["run_id"] for run in alike if run["branch"] == branch]:
        return on_branch[-1]
    branches = some((run["branch"] for run in reversed(alike) if run["branch"]), 5) or "none"
    raise KdumpError(
        f"no other run of branch {branch!r} has the same suite and SoC as {judged['run_id']!r}; branches with such a "
        f"run: {branches}"
    )


def _apply(policy: Policy, verdict: Verdict) -> None:
    verdict.fails_on_ongoing = policy.fail_on_ongoing
    if policy.require_baseline and not verdict.has_baseline:
        verdict.errors.append("nothing could be compared, and --require-baseline is set")
    if policy.max_age is None:
        return
    if verdict.started_at is None:
        verdict.errors.append(
            "--max-age needs the run's start time, and the run has no start time; give it with `kdump runs set "
            "--started-at`"
        )
    elif (age := datetime.now(UTC) - verdict.started_at) > policy.max_age:
        verdict.errors.append(f"the run is {_in_words(age)} old, and --max-age is {_in_words(policy.max_age)}")


def _in_words(length: timedelta) -> str:
    hours = length / timedelta(hours=1)
    return f"{hours:.3g} hours" if hours < 72 else f"{hours / 24:.0f} days"
