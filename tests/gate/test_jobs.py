"""Each history is a series of one lake, whose runs are called `name:1`, `name:2`, ..."""

import pytest

from kdump_etl.answers.gate.judging import judge_runs
from support import gate
from support.gate import facts, failed, fault, passed, result


def job(name, *contents, attempt=1, shard=None, node=None, **shown):
    """The rows of one console, which shows these facts."""
    place = {"job": name, "file_id": None, "source": f"{name}/{shard}/{node}/{attempt}.log"}
    rows = [("files", {"kind": "console", "ci_attempt": attempt, "shard": shard, "node": node})]
    rows += [("run_facts", {"name": fact, "value": value, "trust": 30}) for fact, value in shown.items()]
    rows += [
        (table, row | ({"test_id": row["case_name"], "case_name": ""} if table == "cases" else {}))
        for content in contents
        for table, row in content
    ]
    return [(table, row | place) for table, row in rows]


def ends(ending, **columns):
    return [("console_ends", {"ending": ending, **columns})]


def skipped(*cases):
    return [row for case in cases for row in result("skipped", case)]


TERSE = [("problems", {"code": "unnamed_tests", "severity": "info"})]
A, B, RED = job("a", passed()), job("b", passed()), job("a", failed())
THREE = job("a", passed("x"), passed("y"), passed("z"))
KILLED = job("a", passed(), ends("signal", signal="SIGKILL"))
NODES = job("a", passed(), node="node0") + job("a", node="node1")


def consoles(*outcomes):
    """One job whose consoles each report the same test."""
    return [
        (table, row | {"source": f"a/{number}.log"})
        for number, outcome in enumerate(outcomes)
        for table, row in job("a", result(outcome))
    ]


ONE_RED, TWO_RED, NONE_RED = consoles("failed", "passed"), consoles("failed", "failed"), consoles("passed", "passed")
DIED, MISSING = "job_died", "job_missing"

#: The nights, the new regressions as (night, kind, job), and the last night's outcome of job `a`.
HISTORIES = {
    "one id in two jobs is two tests": ([RED + B, RED + job("b", failed())], [(2, "case_failed", "b")], "failed"),
    "an old failure in one console hides none in another": (
        [ONE_RED, ONE_RED, TWO_RED, TWO_RED],
        [(3, "case_failed", "a")],
        "failed",
    ),
    "a failure in two consoles is told once": ([ONE_RED, NONE_RED, TWO_RED], [(3, "case_failed", "a")], "failed"),
    "one more copy of a failure is no news": ([TWO_RED, consoles(*["failed"] * 3)], [], "failed"),
    "a usual job is missing once": ([THREE + B] * 4 + [B] * 2, [(5, MISSING, "a")], "missing"),
    "a job that was removed is forgotten": ([A + B] * 7 + [B] * 5, [(8, MISSING, "a")], None),
    "a folder becomes a job": ([gate.log("a/c") + gate.log("")] * 2 + [A + gate.log("")], [], "passed"),
    "a console begins to show tests": ([job("a", [("files", {"case_name": "a", "kind": "console"})]), A], [], "passed"),
    "a weekly job is not missed": ([B, B, A + B, B], [], None),
    "a job that was added lately is missed": ([B] * 4 + [A + B] * 2 + [B], [(7, MISSING, "a")], "missing"),
    "a rerun brings a missing job": ([A + B, B + job("a", passed(), attempt=2)], [], "passed"),
    "a job dies in its first run": ([KILLED], [(1, DIED, "a")], "died"),
    "a job that stays dead is reported once": ([A, KILLED, KILLED], [(2, DIED, "a")], "died"),
    "a dead job's tests are not missing": ([THREE, job("a", passed("x"), ends("no_result"))], [(2, DIED, "a")], "died"),
    "failed tests explain an exit": ([job("a", failed(), ends("exit_status"))], [], "failed"),
    "but not that of a later step": (
        [job("a", failed(), ends("exit_status", failed_tests=0))],
        [(1, DIED, "a")],
        "died",
    ),
    "nor that of another shard": (
        [job("a", failed(), shard="1") + job("a", passed("d"), ends("exit_status"), shard="2")],
        [(1, DIED, "a")],
        "died",
    ),
    "the service's word counts": ([job("a", passed(), conclusion="timed_out")], [(1, DIED, "a")], "died"),
    "a job that the service skipped is missing": (
        [A + B, job("a", conclusion="skipped") + B],
        [(2, MISSING, "a")],
        "missing",
    ),
    "results that cannot be read": ([A, job("a", ends("result"))], [(2, DIED, "a")], "unknown"),
    "a job that never had results": ([job("a"), job("a")], [], "unknown"),
    "every test is skipped": ([THREE, job("a", skipped("x", "y", "z"))], [(2, DIED, "a")], "unknown"),
    "a node left nothing": ([NODES, job("a", passed(), node="node0")], [(2, DIED, "a")], "unknown"),
    "only the totals show a failure": (
        [A, job("a", TERSE, ends("exit_status", failed_tests=1))],
        [(2, "case_failed", "a")],
        "failed",
    ),
    "a rerun passes": ([A + B, RED + B + job("a", passed(), attempt=2)], [], "passed"),
    "a rerun that names no passes": ([A, RED + job("a", TERSE, attempt=2)], [], "passed"),
    "a rerun revives a job": ([A, KILLED + job("a", passed(), attempt=2)], [], "passed"),
    "a rerun answers a fault": ([A, job("a", failed(), fault()) + job("a", passed(), attempt=2)], [], "passed"),
    "a rerun dies": ([A, RED + job("a", passed(), ends("cancelled"), attempt=2)], [(2, DIED, "a")], "died"),
    "a rerun of another shard": (
        [job("a", ends("timeout"), shard="1") + job("a", passed(), shard="2", attempt=2)],
        [(1, DIED, "a")],
        "died",
    ),
    "a fault is new in each job": (
        [job("a", fault()) + B, job("a", fault()) + job("b", fault(), passed())],
        [(1, "new_fault", "a"), (2, "new_fault", "b")],
        "unknown",
    ),
}
UNNAMED_FAULT = job("a", failed(), passed("d"), fault(case=""))
OTHERS = {
    "unproven": [UNNAMED_FAULT, job("a", skipped("c"), passed("d")), job("a", failed(), passed("d")), A],
    "hosts": [
        facts(host=None)
        + job("a", passed(), host="launcher")
        + job("a", fault(), node="node0", host="h0")
        + job("a", fault(chip=1), node="node1")
        + job("b", fault(), host="h2")
    ],
    "changes": [
        job("a", passed(), cann="8.2", host="h", **{"package.x": "1", "package.y": "1", "commit.r": "1a2b3c4"}),
        facts(host=None)
        + job("a", failed(), cann="8.3", driver="25", **{"package.x": "2", "package.z": "1", "commit.r": "5d6e7f8"}),
    ],
    "main": [
        facts(branch="main") + job("a", passed(), passed("d"), soc="910B3") + job("b", failed(), soc="310P3"),
        facts(branch="main")
        + job("a", passed(), failed("d"), fault(case="d"), soc="910B3")
        + job("b", failed(), soc="310P3"),
    ],
    "pr": [facts(branch="topic") + job("picked", failed(), failed("added"), failed("d"), fault(case="d"), soc="910B3")],
}


@pytest.fixture(scope="module")
def lake():
    histories = {name: nights for name, (nights, _, _) in HISTORIES.items()} | OTHERS
    for name, nights in histories.items():
        histories[name] = [
            [
                (table, row | {"file_id": f"{name}{number}{row['source']}"} if "file_id" in row else row)
                for table, row in night
            ]
            for number, night in enumerate(nights)
        ]
    return gate.session_of_histories(histories)


@pytest.fixture(scope="module")
def concluded(lake):
    return lake.rows("from regressions order by run_id, kind, job"), lake.rows("from jobs where job = 'a'")


@pytest.mark.parametrize("name", HISTORIES)
def test_history(concluded, name):
    (regressions, jobs), (nights, expected, outcome) = concluded, HISTORIES[name]
    found = [
        (int(number), row["kind"], row["job"])
        for row in regressions
        for series, _, number in [row["run_id"].partition(":")]
        if series == name
    ]
    assert found == expected
    assert [row["outcome"] for row in jobs if row["run_id"] == f"{name}:{len(nights)}"] == [outcome] * bool(outcome)


def test_a_job_that_stays_dead_or_away_keeps_failing_the_gate(lake):
    runs = ["a job that stays dead is reported once:3", "a usual job is missing once:6", "a rerun answers a fault:2"]
    dead, away, answered = judge_runs(lake, runs)
    assert [(verdict.passed, verdict.new) for verdict in (dead, away, answered)] == [
        (False, []),
        (False, []),
        (True, []),
    ]
    assert any(note.startswith("Faults before a CI rerun, which do not fail the gate: Add") for note in answered.notes)


def test_a_fault_is_fixed_only_once_the_tests_that_failed_with_it_pass(lake):
    history = lake.sql("select run_id, status from fault_history where run_id ^@ 'unproven' order by all").fetchall()
    assert history == [("unproven:1", "new"), ("unproven:4", "fixed")]


def test_a_fault_takes_the_host_of_its_own_node_or_none(lake):
    hosts = lake.sql("select job, chip_id, host from faults where run_id = 'hosts:1' order by all").fetchall()
    assert hosts == [("a", 0, "h0"), ("a", 1, None), ("b", 0, "h2")]


def test_changes_leave_out_what_only_one_run_shows(lake, concluded):
    [row] = [row for row in concluded[0] if row["run_id"] == "changes:2"]
    assert row["changes"] == "r 1a2b3c4..5d6e7f8, CANN 8.2 to 8.3, x 1 to 2, y removed, z 1 added"
    facts = lake.sql("select fact from changes('changes:1', 'changes:2')").fetchall()
    assert facts == [("commit.r",), ("cann",), ("package.x",), ("package.y",), ("package.z",)]


def test_a_pull_requests_own_job_is_judged_by_the_same_test_on_the_same_chip(lake):
    rows = lake.against("pr:1", "main:2").sql("select kind, job, case_name from regressions order by all").fetchall()
    assert rows == [("case_failed", "picked", "added"), ("case_failed", "picked", "c")]
