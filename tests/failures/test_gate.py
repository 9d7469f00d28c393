"""`new_failure` and `failure_history`, night by night."""

from datetime import datetime

import pytest

from kdump_etl.answers.diagnosis.inputs import Subject
from kdump_etl.answers.gate.judging import judge_runs
from support import gate

HCCL = "EI0002: The wait execution of the Notify register times out. tag[AllReduce_group_name_1]"
REJECTED = "RuntimeError: call aclnnAdd failed, error code is 161002"


def console(*lines, job="train", case="", version=18):
    where = {"job": job, "case_name": case, "source": f"{job}/job.log"}
    file = ("files", where | {"kind": "console", "status": "ok", "decoder_version": version})
    rows = [where | {"line_no": number, "message": line} for number, line in enumerate(lines, 1)]
    if version < 18:
        return [file, *(("log_lines", row) for row in rows)]
    return [file, *(("error_lines", row | {"line_pos": 0, "origin": "console", "writer": ""}) for row in rows)]


def old_log():
    line = {
        "job": "train",
        "source": "train/job.log",
        "pid": 7,
        "module": "RUNTIME",
        "origin": "host",
        "logged_at": datetime(2026, 1, 3, 1),
    }
    return [*console(), ("error_lines", line | {"line_no": 1, "line_pos": 0, "message": "TsdOpen failed. devId=0"})]


def of_test(outcome, *lines):
    return console(*lines, job="", case="c") + gate.result(outcome)


DIED = [*console(), ("console_ends", {"job": "train", "source": "train/job.log", "ending": "timeout"})]
GOOD, BAD = console(), console(HCCL)
#: Each history, and a letter for each night: `N` for a new row of `new_failure`, `o` for an ongoing one.
HISTORIES = {
    "with no test results": ([GOOD, BAD, BAD, GOOD], "-No-"),
    "from the job's first run": ([BAD, BAD, GOOD], "---"),
    "another cause": ([BAD, console(REJECTED)], "-N"),
    "known in another job": ([console(HCCL, job="eval") + GOOD, console(HCCL, job="eval") + BAD], "-N"),
    "after a night without the job": ([GOOD, BAD, console(job="eval"), BAD], "-N-o"),
    "a night that died mends nothing": ([GOOD, BAD, DIED, BAD, DIED], "-N-o-"),
    "a skipped test": ([of_test("passed"), of_test("failed", REJECTED), of_test("skipped")], "-N-"),
    "comes and goes": ([GOOD, BAD, GOOD, BAD, GOOD, BAD, GOOD, BAD], "-N-N-N-o"),
    "provoked": ([of_test("passed"), of_test("passed", REJECTED)], "--"),
    "a test's plain error": ([of_test("passed"), of_test("failed", "KeyError: 'a'")], "--"),
    "a failing test's new cause": ([of_test("failed", "KeyError: 'a'"), of_test("failed", REJECTED)], "-N"),
    "the same log again": ([GOOD, old_log(), old_log()], "-N-"),
    "loaded by the first release": ([console(version=17), console(f"[rank1]: {HCCL}", version=17), BAD], "-No"),
}


@pytest.fixture(scope="module")
def session():
    return gate.session_of_histories({name: nights for name, (nights, _) in HISTORIES.items()})


def test_a_root_failure_is_reported_where_it_is_new_to_its_job(session):
    rows = session.rows(
        "select run_id, since_run_id from internal.new_failure join internal.timeline using (line, step)"
    )
    letters = {row["run_id"]: "N" if row["since_run_id"] == row["run_id"] else "o" for row in rows}
    found = {
        name: "".join(letters.get(f"{name}:{night}", "-") for night in range(1, len(nights) + 1))
        for name, (nights, _) in HISTORIES.items()
    }
    assert found == {name: expected for name, (_, expected) in HISTORIES.items()}


def test_the_history_names_the_last_good_run_and_the_fix(session):
    query = "select status, last_good_run_id[-1] from failure_history where run_id like 'with no%' order by run_id"
    assert session.sql(query).fetchall() == [("new", "1"), ("ongoing", "1"), ("fixed", "1")]


def test_only_a_whole_run_of_the_same_thing_shows_a_fix(session):
    query = (
        "select run_id from failure_history where status = 'fixed' and (run_id like 'a night%' or run_id like 'a sk%')"
    )
    assert session.rows(query) == []


def test_a_pull_requests_job_is_judged_by_the_job_that_runs_the_same_tests():
    def night(job, *lines):
        return console(*lines, job=job) + [(table, row | {"job": job}) for table, row in gate.passed()]

    session = gate.session_of_histories({"main": [night("nightly")], "pr": [night("quick", HCCL)]})
    query = "select job, baseline_run_id from regressions where kind = 'new_failure'"
    assert session.against("pr:1", "main:1").sql(query).fetchall() == [("quick", "main:1")]


def test_check_and_diagnose_say_which_runs_were_not_examined(session):
    old, new = "loaded by the first release:1", "loaded by the first release:3"
    said = ["did not look" in "".join(verdict.not_judged) for verdict in judge_runs(session, [old, new])]
    assert said == [bool(Subject(session, run_id, in_lake=True).doubt()) for run_id in (old, new)] == [True, False]


def test_a_baseline_that_was_not_examined_is_said_to_be(session):
    query = "select detail from internal.new_failure where baseline_run_id = 'loaded by the first release:1'"
    assert session.rows(query)[0]["detail"].endswith("an older kdump loaded the run before, and did not look")
