import pytest

from support.rows import session_of

ATTEMPTS = {".": ["passed"], "F": ["failed"], "T": ["timeout"], "s": ["skipped"], "r": ["failed", "passed"], " ": []}


def nights(story, **settings):
    """One case, a letter a night; `r` passes on retry, and a space is absent."""
    cases = [
        {"run_id": f"{night:02}", "test_id": "add", "outcome": outcome, "attempt": attempt}
        for night, letter in enumerate(story)
        for attempt, outcome in enumerate(ATTEMPTS[letter], 1)
    ]
    return session_of(cases=cases, runs=[{"run_id": f"{night:02}"} for night in range(len(story))], settings=settings)


def test_case_history_passes_over_skips_and_absences():
    columns = "run_id, status, previous_run_id, last_passed_run_id, failing_since_run_id, failing_runs, attempts"
    assert nights(". sFsTr.").sql(f"select {columns} from case_history order by run_no").fetchall() == [
        ("00", "new", None, None, None, 0, 1),
        ("02", "skipped", "00", "00", None, 0, 1),
        ("03", "broke", "00", "00", "03", 1, 1),
        ("04", "skipped", "03", "00", None, 0, 1),
        ("05", "failing", "03", "00", "03", 2, 1),
        ("06", "fixed", "05", "00", None, 0, 2),
        ("07", "passing", "06", "06", None, 0, 1),
    ]


def test_flakiness_is_never_known_from_the_future():
    found = nights(".F.F.F").sql("select was_flaky from case_history order by run_no").fetchall()
    assert [flaky for (flaky,) in found] == [False] * 5 + [True]


def test_series_are_apart():
    cases = [
        {"run_id": run, "test_id": "add", "outcome": outcome} for run, outcome in (("a", "passed"), ("b", "failed"))
    ]
    session = session_of(cases=cases, runs=[{"run_id": "a"}, {"run_id": "b", "series": "other"}])
    assert session.sql("select distinct status from case_history").fetchall() == [("new",)]


@pytest.mark.parametrize(
    ("story", "is_flaky"),
    [("..r.", True), (".F.F.", True), (".FF.FF.FF.", True), (".F..", False), (".FFF..FF..", False), (".s.s.s.", False)],
)
def test_what_is_flaky(story, is_flaky):
    assert bool(nights(story).rows("from flaky_cases")) == is_flaky


def test_flaky_cases():
    [row] = nights(".rsF.").rows("from flaky_cases")
    assert row == {
        "series": "",
        "case_name": "add",
        "job": "",
        "failures": 2,
        "executions": 5,
        "runs": 4,
        "failed_runs": 1,
        "retry_passes": 1,
        "flips": 2,
        "failure_rate": 0.5,
        "flaky_since_run_id": "01",
        "last_failed_run_id": "03",
        "last_outcome": "passed",
    }


def test_flakiness_is_forgotten():
    assert nights("r...", flaky_runs=3).rows("from flaky_cases") == []


def log(run_id, message, level="ERROR"):
    return {"run_id": run_id, "message": message, "level": level, "module": "RUNTIME"}


def test_new_log_messages():
    session = session_of(
        log_lines=[
            log(
                "1", "copy of 12 bytes to 0x12c0 in /tmp/tmpab_x/f failed, ret=-1, args 0x1, 0x2, hash 9f3a, ptr=(nil)"
            ),
            log("2", "copy of 4096 bytes to 0 in /tmp/tmpzq9/f failed, ret=2, args 0x1, hash 1277, ptr=0xFF00"),
            log("2", "stream 3 failed, error code is 507015"),
            log("2", "stream 4 failed, error code is 507015"),
            log("2", "only at a lower log level", "INFO"),
            log("2", "=== FAILURES ===", None),
            log("3", "stream 5 failed, error code is 507015"),
            log("3", "stream 5 failed, error code is 507035"),
        ]
    )
    assert session.sql(
        "select run_id, pattern, line_count, later_runs from new_log_messages order by 1"
    ).fetchall() == [
        ("2", "stream # failed, error code is 507015", 2, 1),
        ("3", "stream # failed, error code is 507035", 1, 0),
    ]


@pytest.mark.parametrize(("pruned", "count"), [([], 1), (["log_lines"], 0)])
def test_a_quiet_first_run_is_a_baseline_but_a_pruned_one_is_not(pruned, count):
    session = session_of(runs=[{"run_id": "1", "pruned": pruned}], log_lines=[log("2", "oops")])
    assert len(session.rows("from new_log_messages")) == count


def test_run_summary():
    session = session_of(
        runs=[{"run_id": "run"}, {"run_id": "sound"}, {"run_id": "empty"}],
        files=[
            {"source": "a", "kind": "junit", "status": "partial", "size_bytes": 5},
            {"source": "b", "status": "skipped", "size_bytes": 2},
            {"run_id": "sound", "kind": "cann_log", "status": "ok"},
        ],
        problems=[{"severity": "error"}, {"severity": "info"}],
        cases=[
            {"test_id": "a", "outcome": "failed", "attempt": 1},
            {"test_id": "a", "outcome": "passed", "attempt": 2},
            {"test_id": "b", "outcome": "timeout", "attempt": 1},
        ],
        tensors=[{"nan_count": 1}, {"nan_count": 0}],
    )
    columns = "is_complete, files, damaged_files, skipped_files, size_bytes, errors, cases, passed, failed, timed_out"
    query = f"select {columns}, retried, faults, tensors, nonfinite_tensors from run_summary order by started_at"
    assert session.sql(query).fetchall() == [
        (False, 5, 1, 1, 7, 1, 2, 1, 0, 1, 1, 0, 2, 1),
        (True, 1, *[0] * 12),
        (False, *[0] * 13),
    ]
