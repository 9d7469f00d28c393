import pytest

from support.gate import facts, failed, fault, launches, log, passed, result, session_of_histories


def on_device(device_id, case):
    return log(case, f"{case}/debug/device-{device_id}/device-1_2.log")


def busy(*devices):
    return [fact for number, device_id in enumerate(devices) for fact in on_device(device_id, f"c{number}")]


@pytest.fixture(scope="module")
def session():
    return session_of_histories(
        {
            "story": [
                log() + facts(commit_sha="aaa", cann="8.1"),
                log() + facts(commit_sha="bbb", cann="8.1"),
                result("skipped") + facts(commit_sha="ccc", cann="8.1"),
                fault() + facts(commit_sha="ddd", cann="8.2"),
                fault(build=1),
                result("skipped") + log("other"),
                log(),
                log(),
                fault(build=2),
            ],
            "no logs": [fault() + failed(), failed(), passed()],
            "bad nights": [log("other"), fault(), log("other"), fault(build=1)],
            "two cases": [fault() + fault(case="d", pid=8), log(), log("d")],
            "bad card": [busy(0, 1, 2, 3) + fault(kernel, "c3", chip=3) for kernel in ("Div", "Mul", "Sort")],
            "only card": [busy(0, 0) + fault(kernel, "c1") for kernel in ("Abs", "Exp", "Log")],
            "bad code": [
                busy(0, 1, 2) + fault("Sin", "c0") + fault("Cos", "c0", pid=8, second=9) + fault("Tan", "c1", chip=chip)
                for chip in (0, 1, 2)
            ],
            "times": [launches(100 * time, 900 * time) + passed(seconds=time) for time in (10, 10, 10, 10, 10, 12)],
        }
    )


def statuses(session, name):
    query = "select split_part(run_id, ':', 2)::int, status from fault_history where run_id like $1 order by all"
    return session.sql(query, [f"{name}:%"]).fetchall()


def test_a_fault_is_new_ongoing_fixed_and_back(session):
    assert statuses(session, "story") == [(4, "new"), (5, "ongoing"), (7, "fixed"), (9, "back")]


def test_a_fault_names_the_last_good_run_and_what_changed(session):
    query = "select first_run_id, since_run_id, last_good_run_id, changes from fault_history where run_id = $1"
    changes = "commit bbb..ddd, CANN 8.1 to 8.2"
    assert session.sql(query, ["story:5"]).fetchall() == [("story:4", "story:4", "story:2", changes)]
    assert session.sql(query, ["story:9"]).fetchall() == [("story:4", "story:9", "story:8", None)]


def test_a_failure_without_logs_does_not_fix_a_fault(session):
    assert statuses(session, "no logs") == [(1, "new"), (3, "fixed")]


def test_a_case_that_was_never_seen_clean_has_no_last_good_run(session):
    query = "select status, last_good_run_id from fault_history where run_id like 'bad nights:%' order by run_id"
    assert session.sql(query).fetchall() == [("new", None), ("back", None)]


def test_a_fault_is_fixed_once_all_its_cases_have_run(session):
    assert statuses(session, "two cases") == [(1, "new"), (3, "fixed")]


def test_unrelated_kernels_on_one_card_point_at_the_card(session):
    query = "select host, chip_id, lone_kernels, use_count, faults_per_use from card_health where is_suspect"
    assert session.sql(query).fetchall() == [("bad card", 3, ["Div", "Mul", "Sort"], 3, 1.0)]


def test_timing_history_says_what_it_measured_and_expected(session):
    query = (
        "select measure, unit, value, sample_count, round(baseline_value), round(ratio, 3), is_slow"
        " from timing_history where run_id = $1 order by measure"
    )
    assert session.sql(query, ["times:6"]).fetchall() == [
        ("duration", "s", 12, 1, 10, 1.2, True),
        ("span", "cycles", 1200, 2, 1000, 1.2, True),
    ]
    assert [row[-1] for row in session.sql(query, ["times:2"]).fetchall()] == [None, None]
