"""The judge's constants. After changing one, run `python -m benchmarks.judge` and renew the manual's figures."""

import numpy as np
import pytest

from support.gate import session_of_histories

CONSTANTS = {
    "remembered_nights": 40,
    "clip_spreads": 3.5,
    "early_ratio": 0.7,
    "early_time_factor": 3,
    "trend_allowance": 1.25,
    "most_borrowed_nights": 30,
    "borrowing_doubt": 2,
    "unlike_errors": 2.5,
    "noise_factor": 4,
    "plain_count": 700,
    "least_count": 250,
    "most_spreads": 11,
    "unknown_noise_ratio": 0.17,
    "stretch_nights": [2, 3, 5, 8, 12, 18],
    "stretch_margins": 0.5,
    "sudden_nights": 3,
    "gain_nights": 5,
    "gain_margins": 2 / 3,
    "calm_share": 0.25,
    "calm_margins": 0.125,
    "plateau_margins": 0.5,
    "jump_margins": 1.2,
    "quiet_nights": 20,
    "outlier_runs": 4,
    "alike_margins": 4,
}
NIGHTS, CASES = 44, 60


@pytest.fixture(scope="module")
def session():
    """Like noise in all cases, with steps, creeps and outliers of all sizes, and one case that is mostly equal."""
    random = np.random.RandomState(1)  # NumPy keeps this generator's stream from changing.
    jumps = random.normal(0, 12, (CASES, NIGHTS)) * (random.random_sample((CASES, NIGHTS)) < 0.04)
    creeps = np.outer(random.choice([0, 0, 0.5], CASES), np.maximum(np.arange(NIGHTS) - 20, 0))
    values = 200 + 3 * random.standard_t(4, (CASES, NIGHTS)) + jumps.cumsum(1) + creeps
    values[0] = 200 + np.resize([0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 12, 0, 0, 0, 2], NIGHTS)
    row = {"origin": "table", "metric": "m", "better": "lower", "config": ""}
    nights = [
        [("metrics", row | {"test_id": f"c{case}", "value": value}) for case, value in enumerate(night.tolist())]
        for night in values.T
    ]
    return session_of_histories({"s": nights})


def test_each_has_the_value_that_was_measured(session):
    [row] = session.rows("from internal.judge")
    assert {name: value if isinstance(value, list) else float(value) for name, value in row.items()} == CONSTANTS


def test_the_formulas_that_use_them_give_the_verdicts_that_were_measured(session):
    levels = """
        select sum(margin), sum(baseline_value), sum(shown_in_nights), count(*) filter (is_jump), sum(calm_step),
            count(outlier_margins)
        from internal.levels where is_judged
    """
    rises = "select count(*), sum(step) filter (is_new) from internal.rises"
    found = [*session.sql(levels).fetchall()[0], *session.sql(rises).fetchall()[0]]
    assert found == pytest.approx([50492.82943, 480442.7562, 2048, 11, 15434, 3, 337, 917], rel=1e-7)


@pytest.mark.parametrize(("freedom", "exact"), [(4, 13.034), (9, 6.010), (29, 4.254)])
def test_students_t_is_near_the_tables(session, freedom, exact):
    """At a tail of 1 in 10,000."""
    assert session.sql(f"select internal.student_t(3.719, {freedom})").fetchall()[0][0] == pytest.approx(
        exact, rel=0.02
    )
