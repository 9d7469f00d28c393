"""Each history is a series of one lake, so the view is planned once. Expected rows are (night, kind[, case])."""

from collections import defaultdict
from datetime import datetime

import numpy as np
import pytest

from support.gate import (
    echo,
    failed,
    fault,
    launches,
    log,
    memory,
    operator,
    passed,
    result,
    session_of_histories,
    tensor,
)

RANDOM = np.random.default_rng(5)
NAN, INF = float("nan"), float("inf")
A, B, C = (np.linspace(1, 2, 64, dtype=np.float32) * scale for scale in (1, 1.05, 1.1))


def noise(size=64):
    return RANDOM.normal(size=size).astype(np.float32)


def outcomes(letters):
    """p passed, f failed, t timed out, s skipped, - absent. Another case always passes."""
    names = {"p": "passed", "f": "failed", "t": "timeout", "s": "skipped"}
    return [passed("other") + (result(names[letter]) if letter in names else []) for letter in letters]


def faults(letters):
    """x faulted, . clean, - absent, in a suite that keeps only logs."""
    return [
        log("other") + (log() if letter != "-" else []) + (fault(build=night) if letter == "x" else [])
        for night, letter in enumerate(letters)
    ]


def durations(*seconds):
    return [passed(seconds=value) for value in seconds]


def table_row(outcome, seconds):
    row = {"case_name": "c", "file_id": "f", "test_id": "c", "attempt": 1}
    return [
        ("cases", row | {"origin": "csv", "outcome": outcome}),
        ("case_timings", row | {"metric": "time_s", "unit": "s", "value": seconds}),
    ]


def outputs(*nights):
    return [tensor(values) for values in nights]


def statistics(*means):
    return [
        tensor(None, origin="statistics", dtype="float32", numel=64, min_value=0.0, max_value=2.0, mean_value=mean)
        for mean in means
    ]


def blocks(*values):
    """A kernel's blocks, on other cores each night."""
    cores = RANDOM.permutation(20)
    return [
        fact
        for block, item in enumerate(values)
        for fact in tensor(
            item,
            None,
            None,
            origin="kernel_dump",
            core_type="aiv",
            core_id=int(cores[block]),
            block_idx=block,
            desc_id=5,
        )
    ]


def spiky_suite(last_nights):
    """Each of twelve nights has an outlier in another case; then case 0 has these times."""
    nights = [[15 if case == night else 10 for case in range(14)] for night in range(-5, 13) if night]
    nights += [[seconds] + [10] * 13 for seconds in last_nights]
    return [[fact for case, time in enumerate(times) for fact in passed(f"c{case}", time)] for times in nights]


EMPTY_REPORT = [("files", {"case_name": "", "kind": "junit"})]
STEADY = (10, 10.2, 9.9, 10.1, 9.8)
WITH_NAN = np.where(np.arange(64) == 3, NAN, A).astype(np.float32)
HISTORIES = {
    "a failure is reported once": (outcomes("ppfff"), [(3, "case_failed")]),
    "a timeout is a failure": (outcomes("pt"), [(2, "case_failed"), (2, "new_failure")]),
    "the baseline is the last run where the case ran": (outcomes("pssf"), [(4, "case_failed")]),
    "a new case that fails did not get worse": (outcomes("--ff"), []),
    "a case that was repaired can break again": (outcomes("ppfffpppf"), [(3, "case_failed"), (9, "case_failed")]),
    "a case known to flip is flaky": (outcomes("pfppfppfpffp"), [(2, "case_failed"), (5, "case_failed")]),
    "a flaky case can break for good": (outcomes("fpfpppppppppfffffff"), [(3, "case_failed"), (17, "case_failed")]),
    "a pass on retry makes a case flaky": ([passed(), result("passed", retries=1), failed(), passed()], []),
    "failing every retry is more than a rare flake": (
        [result("passed", retries=1), *[passed()] * 19, result("failed", retries=2)],
        [(21, "case_failed")],
    ),
    "a console that names only failures implies the passes": (
        [
            [*log(""), ("problems", {"code": "unnamed_tests"}), *(failed() if fails else [])]
            for fails in (0, 0, 1, 1, 0, 0)
        ],
        [(3, "case_failed")],
    ),
    "a skipped case is not missing": (outcomes("ppss"), []),
    "a missing case is reported once": (outcomes("pp--p"), [(3, "case_missing")]),
    "a case that seldom runs stops being missed": (outcomes("p-p-p-p-"), [(2, "case_missing"), (4, "case_missing")]),
    "a folder that vanishes is a missing case": (faults("..-"), [(3, "case_missing")]),
    "a folder of bad nights is not a case": (faults("--xx-x-"), [(3, "new_fault"), (6, "fault_back")]),
    "an empty run misses nothing": ([passed(), [], passed("other")], [(3, "case_missing")]),
    "a run of run.toml alone misses nothing": ([passed(), [("files", {"case_name": "", "kind": "run_toml"})]], []),
    "an empty report misses its cases": ([passed(), EMPTY_REPORT], [(2, "case_missing")]),
    "a module that imports again is not missing": ([passed(), passed() + result("error", "test_a.py"), passed()], []),
    "the time of a row that failed is no slowdown": (
        [*(table_row("passed", seconds) for seconds in STEADY), table_row("timeout", 600)],
        [(6, "case_failed"), (6, "new_failure")],
    ),
    "a timing column rises": ([table_row("passed", seconds) for seconds in (*STEADY, 13)], [(6, "slower")]),
    "a rebuilt kernel's fault is the same": (faults(".xxx"), [(2, "new_fault")]),
    "the first run can have a fault": (faults("x"), [(1, "new_fault")]),
    "a fault comes back": (faults(".x..xx"), [(2, "new_fault"), (5, "fault_back")]),
    "a fault is not back if its case never ran": (faults(".x-x"), [(2, "new_fault"), (3, "case_missing")]),
    "an intermittent fault stops being news": (
        faults(".x.x.x.x.x"),
        [(2, "new_fault"), (4, "fault_back"), (6, "fault_back")],
    ),
    "one signature in two cases is one incident": ([fault() + fault(case="d", pid=8)], [(1, "new_fault")]),
    "echoes blame nothing": (
        [passed() + passed("d"), failed() + fault() + fault("Mul", second=5) + echo("d"), passed() + failed("d")],
        [(2, "case_failed"), (2, "new_fault"), (3, "case_failed", "d")],
    ),
    "a stale fault is not back": (
        [fault(logged_at=datetime(2026, 1, 2, 3)), log(), log() + fault(logged_at=datetime(2026, 1, 2, 3))],
        [(1, "new_fault")],
    ),
    "a NaN is one incident downstream too": (
        [operator(A, made, "first") + operator(made, made, "second") for made in (A, A, WITH_NAN, WITH_NAN, A)],
        [(3, "new_nonfinite")],
    ),
    "a NaN that moves between blocks is one incident": (
        [blocks(A, A), blocks(WITH_NAN, A), blocks(A, WITH_NAN)],
        [(2, "new_nonfinite")],
    ),
    "a mask of -Inf is not news but NaN in it is": (
        outputs([0, -INF], [-INF, -INF], [0, 0], [0, -INF], [NAN, -INF]),
        [(5, "new_nonfinite")],
    ),
    "an overflow in random data is found": (outputs(noise(), noise(), [INF] * 64), [(3, "new_nonfinite")]),
    "NaN in a renamed operator is found": ([tensor(A), tensor(WITH_NAN, "fused")], [(2, "new_nonfinite")]),
    "an overflow record is new once": (
        [log(), *[[*log(), ("overflows", {"case_name": "c"})]] * 2],
        [(2, "new_nonfinite")],
    ),
    "an early incident leaves a tensor steady": (outputs(A, A, B, A, A, C), [(3, "tensor_drift"), (6, "tensor_drift")]),
    "NaN in the first run is no regression": (outputs(WITH_NAN, WITH_NAN), []),
    "a steady tensor moves on night 3": (outputs(A, A, B, B), [(3, "tensor_drift")]),
    "one night does not make a tensor steady": (outputs(A, B), []),
    "a repair is no drift but its undoing is": (
        outputs(*[A] * 9, B, B, A, A, B),
        [(10, "tensor_drift"), (14, "tensor_drift")],
    ),
    "a drift that goes on is one incident": (outputs(*[A] * 9, B, C, C, A), [(10, "tensor_drift")]),
    "values that changed place have drifted": (outputs(A, A, A[::-1]), [(3, "tensor_drift")]),
    "a new shape is drift": (outputs(A, A, A.reshape(8, 8)), [(3, "tensor_drift")]),
    "integers must be equal": (outputs(*(np.array([10**6] * 20 + [n]) for n in (1, 1, 2))), [(3, "tensor_drift")]),
    "rounding is no drift": (outputs(A, A, np.nextafter(A, 9), A), []),
    "random inputs are no drift": ([operator(noise(), noise()) for _ in range(8)], []),
    "noise that straddles the tolerance is no drift": (
        statistics(*(1 + 3e-5 * np.cumsum([0, 0.2, -0.3, 0.1, -0.2, 1.5, -0.2, 0.3, -0.1, 0.2, -2]))),
        [],
    ),
    "a random flag is no drift": ([tensor(noise(), "x") + tensor([flag]) for flag in (1, 1, 1, 0, 1, 0)], []),
    "an output moves while its inputs do not": ([operator(A, A), operator(A, B)], [(2, "tensor_drift")]),
    "a dropout is reported once": ([operator(A, noise()) for _ in range(6)], [(2, "tensor_drift")]),
    "blocks that change cores have not drifted": ([blocks(A, B, C) for _ in range(4)], []),
    "all blocks drift as one": ([blocks(A, A), blocks(A, A), blocks(B, B)], [(3, "tensor_drift")]),
    "statistics alone show drift": (statistics(1, 1, 1.000001, 1.1), [(4, "tensor_drift")]),
    "a slowdown is reported once": (durations(*STEADY, *[12.2] * 25), [(6, "slower")]),
    "a second slowdown is another incident": (
        durations(*STEADY * 2, 12.5, 12.5, 16, 16),
        [(11, "slower"), (13, "slower")],
    ),
    "three nights are too few to judge a time": (durations(10, 10, 10, 20), []),
    "an outlier in the history hides nothing": (durations(90, 10, 10.2, 9.9, 10.1, 12.2), [(6, "slower")]),
    "a slowdown of one percent does not count": (durations(*[10] * 6, 10.1), []),
    "a small slowdown of a steady test does": (durations(*[10] * 6, 10.3), [(7, "slower")]),
    "a noisy test has more room": (durations(10, 14, 8, 12, 7, 11, 15), []),
    "milliseconds of a test do not count": (durations(*[0.01] * 6, 0.03), []),
    "losing a speed-up is a slowdown": (durations(*STEADY * 3, 7, 7, 7, 7, 10), [(20, "slower")]),
    "a failed test's duration is no time": (
        [*durations(*STEADY), result("timeout", seconds=600)],
        [(6, "case_failed"), (6, "new_failure")],
    ),
    "slow launches are outliers unless nearly all are": (
        [*[launches(1000, 1010, 990)] * 5, launches(9000, 1000, 5000), launches(1250, 1260, 1240)],
        [(7, "slower")],
    ),
    "one slow core is not a slower launch": (
        [*[launches(1000, cores=3)] * 5, launches((1000, 5000, 1000), cores=3)],
        [],
    ),
    "a span and its test are one slowdown": (
        [launches(time * 100) + passed(seconds=time) for time in (*STEADY, 13)],
        [(6, "slower")],
    ),
    "where outliers are common a slowdown takes two nights": (
        spiky_suite([15, 10, 10, 15, 15, 15]),
        [*((5 + n, "slower", f"c{n}") for n in range(1, 5)), (22, "slower", "c0")],
    ),
    "a peak grows": ([memory(size) for size in (100, 101, 99, 130, 130)], [(4, "memory_growth")]),
    "a leak starts": ([memory(100, kept) for kept in (0, 0, 1, 2, 3, 4)], [(3, "memory_growth")]),
    "a leak creeps": ([memory(500, 100 + max(0, night - 4) * 0.7) for night in range(30)], [(10, "memory_growth")]),
    "a log that rolled over is no leak": ([*[memory(100)] * 4, memory(100, 500, orphan=True)], []),
    "a crash is no leak": ([*[memory(100) + passed()] * 4, memory(100, 50) + failed()], [(5, "case_failed")]),
}


@pytest.fixture(scope="module")
def session():
    return session_of_histories({name: nights for name, (nights, _) in HISTORIES.items()})


@pytest.fixture(scope="module")
def found(session):
    rows = defaultdict(list)
    for row in session.rows("from regressions"):
        name, night = row["run_id"].split(":")
        rows[name].append({"night": int(night), **row})
    return rows


@pytest.mark.parametrize("name", HISTORIES)
def test_history(found, name):
    expected = [(*row, "c")[:3] for row in HISTORIES[name][1]]
    assert sorted((row["night"], row["kind"], row["case_name"]) for row in found[name]) == expected


@pytest.mark.parametrize(
    ("name", "baseline", "subject", "detail"),
    [
        ("the baseline is the last run where the case ran", 1, "failed", "failed"),
        ("a NaN is one incident downstream too", 2, "first/output0#0", "1 NaN in 64 values, from finite inputs"),
        ("values that changed place have drifted", 2, "op/output0#0", "holds its values in other places"),
        ("an output moves while its inputs do not", 1, "op/output0#0", "while its inputs stayed the same"),
        ("a slowdown is reported once", 5, "duration_s", "test duration is 22% slower: 12.2 s, usually 10 s"),
        ("a peak grows", 3, "peak_bytes", "peak memory is 130.0 MiB, usually 100.0 MiB"),
    ],
)
def test_a_row_says_what_changed_since_when(found, name, baseline, subject, detail):
    (row,) = found[name]
    assert (row["baseline_run_id"], row["subject"]) == (f"{name}:{baseline}", subject)
    assert detail in row["detail"]


def test_an_empty_report_compares_nothing(session):
    night = session.of_runs(["an empty report misses its cases:2"])
    assert [row["status"] for row in night.rows("from internal.judgements")] == ["new"]
    assert night.rows("from internal.coverage") == []


def test_later_runs_change_no_row(session):
    whole = session.rows("from regressions where split_part(run_id, ':', 2)::int <= 6 order by all")
    cut = session_of_histories({name: nights[:6] for name, (nights, _) in HISTORIES.items()})
    assert cut.rows("from regressions order by all") == whole


def test_a_regression_is_ongoing_until_it_is_repaired_or_accepted(session):
    query = "select since_run_id, list(split_part(run_id, ':', 2)::int) from ongoing_regressions group by 1"
    nights = {since: sorted(later) for since, later in session.sql(query).fetchall()}
    assert nights["a failure is reported once:3"] == [4, 5]
    assert nights["a missing case is reported once:3"] == [4]
    assert nights["a fault comes back:5"] == [6]
    assert nights["an intermittent fault stops being news:6"] == [8, 10]
    assert nights["a NaN is one incident downstream too:3"] == [4]
    assert nights["a repair is no drift but its undoing is:10"] == [11]
    assert nights["a slowdown is reported once:6"] == list(range(7, 29))
