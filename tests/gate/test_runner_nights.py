"""The gate on the real output of test runners: each broken night after its healthy one."""

import json

import pytest

from kdump_etl import ingest
from kdump_etl.answers.gate.judging import judge_runs
from kdump_etl.derive.opening import open_session


@pytest.fixture(scope="module")
def nights(shared):
    return json.loads((shared / "cases/runners/expected.json").read_text())


@pytest.fixture(scope="module")
def session(shared, nights, tmp_path_factory):
    lake = tmp_path_factory.mktemp("lake")
    for name, night in nights.items():
        day = "2026-01-01" if night["night_is_green"] else "2026-01-02"
        ingest(shared / "cases/runners" / name, lake, suite=name.removesuffix("_ok"), started_at=day, jobs=1)
    return open_session(lake)


def test_each_broken_night_fails_for_a_regression(session, nights):
    for verdict in judge_runs(session, list(nights)):
        assert (not verdict.new, verdict.errors) == (nights[verdict.run_id]["night_is_green"], []), verdict


def test_a_report_and_a_console_of_one_night_agree(session, nights):
    rows = session.rows("select run_id, outcome from cases")
    for name, night in nights.items():
        outcomes = [row["outcome"] for row in rows if row["run_id"] == name]
        passed = night["tests"] - len(night["failed"]) - len(night["skipped"])
        counts = len(outcomes), outcomes.count("passed"), outcomes.count("skipped")
        assert counts == (night["tests"], passed, len(night["skipped"])), name
