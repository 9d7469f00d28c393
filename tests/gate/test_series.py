from datetime import UTC, datetime, timedelta

from kdump_etl.answers.gate.policy import choose
from kdump_etl.answers.gate.series import Lineup
from support.rows import session_of

NOW = datetime.now(UTC)


def lake(*runs):
    """Each run is its id, its branch and its age in days."""
    rows = [
        {"run_id": run_id, "branch": branch, "series": f"branch={branch}", "started_at": NOW - timedelta(days=age)}
        for run_id, branch, age in runs
    ]
    session = session_of(runs=rows)
    return session, Lineup(session)


def test_the_nightly_series_leads_and_quiet_series_and_future_runs_are_only_named():
    session, lineup = lake(
        ("old", "release", 40), ("n1", "main", 22), ("n2", "main", 21), ("wrong", "main", -3650), ("p", "topic", 20)
    )
    assert list(choose(session, lineup, None)) == ["n2", "p"]
    assert session.run_id(None) == "p"
    assert choose(session, lineup, None, against="main") == {"p": "n2"}
    quiet, future = lineup.notes
    assert ("branch=release (last run old)" in quiet, "wrong" in future) == (True, True)


def test_a_branch_that_runs_on_most_days_is_the_nightly_one():
    runs = [(f"n{age}", "v2", age) for age in (1, 2, 3)] + [(f"t{push}", "topic", 0) for push in range(5)]
    assert lake(*runs, ("p", "pr-7", -0.5))[1].main["run_id"] == "n1"


def test_if_every_run_is_in_the_future_it_is_our_clock_that_is_wrong():
    session, lineup = lake(("n1", "main", -400), ("n2", "main", -401))
    assert (list(choose(session, lineup, None)), lineup.notes, session.run_id(None)) == (["n2"], [], "n2")
