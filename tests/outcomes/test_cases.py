import pytest

from support.rows import session_of

TEST = "tests/test_ops.py::TestAdd::test_add[fp16-2]"


def result(test_id, outcome="passed", origin="junit", **columns):
    return {"test_id": test_id, "outcome": outcome, "origin": origin, "source": origin, "attempt": 1, **columns}


def names(test_ids, folders):
    session = session_of(
        cases=[result(test_id) for test_id in test_ids], files=[{"case_name": name} for name in folders]
    )
    found = dict(session.sql("select test_id, case_name from cases").fetchall())
    return [found[test_id] for test_id in test_ids]


def attempts(*rows):
    query = "select attempt, outcome, origin, duration_s, is_final from cases order by attempt"
    return session_of(cases=list(rows)).sql(query).fetchall()


@pytest.mark.parametrize(
    "folder",
    [
        "test_add[fp16-2]",
        "test_add_fp16-2_",
        "add_fp16_2",
        "fp16-2",
        "TestAdd.test_add[fp16-2]",
        "tests_test_ops.py__TestAdd__test_add_fp16-2",
        "npu_validation/Vector/test_add[fp16-2]",
    ],
)
def test_takes_the_name_of_its_folder(folder):
    assert names([TEST], [folder, "other"]) == [folder]


def test_shared_or_foreign_folders_name_nothing():
    tests = ["a.py::test_x", "b.py::test_x", "a.py::test_y[1]", "a.py::test_y[2]", "a.py::test_add"]
    assert names(tests, ["test_x", "test_y", "1", "test_add_big"]) == tests


def test_the_closer_name_wins():
    assert names(["a.py::test_x", "b.py::test_x"], ["a/test_x", "b/test_x"]) == ["a/test_x", "b/test_x"]
    assert names(["f[a-b]", "f[a_b]"], ["f[a-b]"]) == ["f[a-b]", "f[a_b]"]
    assert names(["a.py::test_x", "sub/a.py::test_x"], []) == ["a.py::test_x", "sub/a.py::test_x"]


def test_one_name_whichever_files_a_night_has():
    session = session_of(
        cases=[
            result("tests.test_ops.TestAdd.test_add[fp16-2]", run_id="1"),
            result(TEST, origin="console", run_id="2"),
            result("test_add[fp16-2]", origin="csv", run_id="3"),
            result(TEST, origin="console", run_id="other"),
        ],
        files=[{"run_id": "2", "case_name": "test_add_fp16_2"}],
        runs=[{"run_id": "other", "series": "other"}],
        case_timings=[{"run_id": "3", "test_id": "test_add[fp16-2]"}],
        test_sections=[{"run_id": "2", "test_id": TEST}],
    )
    assert session.sql("select case_name from cases order by run_id").fetchall() == [
        *[("test_add_fp16_2",)] * 3,
        (TEST,),
    ]
    for view in ("case_timings", "internal.test_sections"):
        assert session.sql(f"select case_name from {view}").fetchall() == [("test_add_fp16_2",)]


def test_report_in_its_own_folder():
    rows = [result("add", case_name=folder) for folder in ("cube/add", "vector/add")]
    assert session_of(cases=rows).sql("select case_name from cases order by 1").fetchall() == [
        ("cube/add",),
        ("vector/add",),
    ]


def test_fullest_account_is_shown_once():
    assert attempts(
        result(TEST, duration_s=2), result(TEST, "failed", "console"), result(TEST, origin="console", attempt=2)
    ) == [(1, "failed", "console", None, False), (2, "passed", "console", 2, True)]


def test_a_pass_elsewhere_hides_no_failure():
    assert attempts(result(TEST), result(TEST, "failed", "csv")) == [(1, "failed", "csv", None, True)]


def test_cut_console_yields_to_a_report():
    assert attempts(result(TEST), result(TEST, "error", "console", is_cut_short=True)) == [
        (1, "passed", "junit", None, True)
    ]


@pytest.mark.parametrize("sources", [("junit.xml", "junit-retry.xml"), ("attempt_1/a.xml", "attempt_2/a.xml")])
def test_report_of_a_retry_adds_attempts(sources):
    found = attempts(result(TEST, "failed", source=sources[0]), result(TEST, source=sources[1]))
    assert [row[:2] for row in found] == [(1, "failed"), (2, "passed")]


def test_console_of_both_sessions_and_a_report_of_each():
    found = attempts(
        result(TEST, "failed"),
        result(TEST, source="rerun.xml"),
        result(TEST, "failed", "console"),
        result(TEST, origin="console", attempt=2),
    )
    assert [row[:2] for row in found] == [(1, "failed"), (2, "passed")]


def test_one_report_per_folder_with_one_test_id():
    rows = [
        result("test_main.py::test_run", outcome, case_name=folder)
        for folder, outcome in (("add", "passed"), ("mul", "failed"))
    ]
    assert session_of(cases=rows).sql("select outcome from cases where is_final and outcome = 'failed'").fetchall() == [
        ("failed",)
    ]
