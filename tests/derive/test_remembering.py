"""History that is judged a few nights at a time, from what each view remembers, equals history judged at once."""

import random
from collections import Counter

import numpy as np
import pytest

from kdump_etl.derive import checkpoints, conclusions
from kdump_etl.derive.catalog import PER_RUN
from support import gate, performance

NIGHTS = 36
SHORT_MEMORY = {
    "usual_job_runs": 3,
    "history_runs": 3,
    "flaky_runs": 5,
    "slower_min_runs": 2,
    "memory_min_runs": 2,
    "outlier_runs": 1,
}


def moods(rng, *choices):
    """One choice a night. Each tends to last, some for longer than any view looks back."""
    mood, changes = choices[0], rng.choice([0.05, 0.2, 0.6])
    for _ in range(NIGHTS):
        mood = rng.choice(choices) if rng.random() < changes else mood
        yield mood


def random_case(rng, case):
    outcomes = moods(rng, "passed", "passed", "failed", "skipped", "retried", "absent", "faulted", "unreported")
    values = moods(rng, 1.0, 1.0, 2.0, 3.0, np.nan, np.inf, -np.inf, None, "random")
    for outcome, given, made, seconds, kept_mb, overflows in zip(
        outcomes,
        moods(rng, 1.0, 1.0, 1.0, 5.0, np.nan, None),
        values,
        moods(rng, 10, 10, 10.1, 12, 20),
        moods(rng, 0, 0, 5, 50, None),
        moods(rng, 0, 0, 0, 1),
        strict=True,
    ):
        night = {
            "retried": gate.result("passed", case, seconds, retries=1),
            "faulted": gate.failed(case) + gate.fault(f"Op{case}", case, pid=rng.randrange(1 << 20)),
            "unreported": gate.log(case),
            "absent": [],
        }.get(outcome, gate.result(outcome, case, seconds))
        if night:
            night += gate.tensor([given] * 16, role="input", case=case) if given else []
            night += gate.tensor([rng.random() if made == "random" else made] * 16, case=case) if made else []
            night += gate.memory(100, kept_mb, case) if kept_mb is not None else []
            night += [("overflows", {"case_name": case})] * overflows
            night += performance.result(1000 / seconds, case=case) if given else []
            night += performance.launched({"Add": seconds}, case) if made and case < "c2" else []
        yield night


def random_job(rng, job):
    states = moods(rng, "well", "well", "absent", "died", "silent", "faulted", "one node")
    for state, cann, is_failed in zip(states, moods(rng, "8.2", "8.3"), moods(rng, False, True), strict=True):
        night = [("run_facts", {"name": "cann", "value": cann, "trust": 30})]
        night += [
            ("files", {"kind": "console", "node": f"node{n}", "source": f"{n}"})
            for n in range(2 - (state == "one node"))
        ]
        night += [] if state == "silent" else gate.result("failed" if is_failed else "passed") + gate.passed("d")
        if state == "well":  # A second console tells of the same test.
            second = gate.result(rng.choice(["failed", "passed"]))
            night += [(table, row | {"file_id": "second"}) for table, row in second]
        night += [("console_ends", {"ending": "signal"})] * (state == "died")
        night += gate.fault(case="", pid=rng.randrange(1 << 20)) if state == "faulted" else []
        yield [(table, row | {"job": job}) for table, row in night if state != "absent"]


def random_history(seed):
    rng = random.Random(seed)
    cases = [list(random_case(rng, f"c{number}")) for number in range(30)]
    cases += [list(random_job(rng, f"j{number}")) for number in range(8)]
    terse = [("problems", {"code": "unnamed_tests", "severity": "info"})]
    return [
        [fact for case in night for fact in case] + terse * (rng.random() < 0.2) for night in zip(*cases, strict=True)
    ]


def rows_of(session, name):
    return Counter(map(repr, session.sql(f"from {name}").fetchall()))


def nine_at_a_time(steps, _inputs, *, spans_runs):
    return [steps[start : start + 9] for start in range(0, len(steps), 9)] if spans_runs else [steps]


@pytest.fixture(scope="module")
def at_once_and_in_steps():
    histories = {"s": random_history(0)}
    at_once, in_steps = (gate.session_of_histories(histories, settings=SHORT_MEMORY) for _ in range(2))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checkpoints, "RENEW_AFTER_RUNS", 3)
        patch.setattr(conclusions, "batches", nine_at_a_time)
        names = [name for name, scope in in_steps.conclusions.catalog.scopes.items() if scope != PER_RUN]
        found = {name: rows_of(in_steps, name) for name in names}
    return at_once, in_steps, found


def test_every_view_remembers_enough(at_once_and_in_steps):
    at_once, _, found = at_once_and_in_steps
    expected = {name: rows_of(at_once, name) for name in found}
    assert {
        name: list(rows - found[name] | found[name] - rows)[:2]
        for name, rows in expected.items()
        if rows != found[name]
    } == {}
    assert len({row["kind"] for row in at_once.rows("from regressions")}) >= 8


def test_so_does_a_comparison_with_a_baseline(at_once_and_in_steps):
    at_once, in_steps, _ = at_once_and_in_steps
    run, baseline = f"s:{NIGHTS}", f"s:{NIGHTS - 2}"
    expected = rows_of(at_once, f"regressions_against('{run}', '{baseline}')")
    assert rows_of(in_steps.against(run, baseline), "regressions") == expected != Counter()


def test_a_nan_is_ongoing_for_as_long_as_it_lasts():
    session = gate.session_of_histories({"s": [gate.tensor([1.0]), *[gate.tensor([np.nan])] * 70]})
    [row] = session.of_runs(["s:71"]).rows("from ongoing_regressions")
    assert (row["kind"], row["since_run_id"]) == ("new_nonfinite", "s:2")
