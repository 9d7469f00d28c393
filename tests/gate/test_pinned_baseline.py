import numpy as np
import pytest

from kdump_etl.answers.gate.judging import judge
from support.gate import failed, fault, log, memory, passed, session_of_histories, tensor

RANDOM = np.random.default_rng(1)


def night(number, *, is_bad):
    """Each case shows one kind. `creep` gains 2.5% a night, and `random` is never the same."""
    return [
        *(failed("fails") if is_bad else passed("fails")),
        *([] if is_bad else passed("leaves")),
        *log("faults"),
        *(fault(case="faults") if is_bad else []),
        *tensor([2.0 if is_bad else 1.0] * 20, case="drifts"),
        *tensor([np.nan if is_bad else 1.0], case="nan"),
        *tensor(RANDOM.normal(size=20).astype(np.float32), case="random"),
        *memory(200 if is_bad else 100, case="grows"),
        *passed("creep", 10 * 1.025**number),
    ]


@pytest.fixture(scope="module")
def session():
    return session_of_histories(
        {"main": [night(number, is_bad=number > 6) for number in range(1, 11)], "pr": [night(5, is_bad=True)]}
    )


@pytest.fixture(scope="module")
def against(session):
    def found(run, baseline):
        rows = session.rows("from regressions_against($1, $2)", [run, baseline])
        stored = session.against(run, baseline).rows("from regressions")
        assert sorted(map(str, stored)) == sorted(map(str, rows))
        assert {(row["run_id"], row["baseline_run_id"]) for row in rows} <= {(run, baseline)}
        return sorted((row["kind"], row["case_name"]) for row in rows)

    return found


PLANTED = [
    ("case_failed", "fails"),
    ("case_missing", "leaves"),
    ("memory_growth", "grows"),
    ("new_fault", "faults"),
    ("new_nonfinite", "nan"),
    ("tensor_drift", "drifts"),
]


def test_a_baseline_with_no_past_shows_all_that_happened_since(against):
    assert against("main:10", "main:1") == sorted([*PLANTED, ("slower", "creep")])


def test_the_first_run_of_a_branch_is_judged_by_the_history_of_another(against):
    assert against("pr:1", "main:5") == PLANTED


def test_what_the_baseline_already_has_is_no_regression(against):
    assert against("pr:1", "main:8") == []


@pytest.mark.parametrize(("baseline", "standing"), [("main:5", "new"), ("main:8", "ongoing")])
def test_the_query_that_a_report_shows_finds_its_regression(session, baseline, standing):
    regressions = getattr(judge(session, "pr:1", baseline=baseline), standing)
    [failure] = [one for one in regressions if one.kind == "case_failed"]
    assert [row["case_name"] for row in session.rows(failure.sql)] == ["fails"]
