"""Each history is a series of one lake. Expected rows are the nights on which `metric_worse` is new."""

from collections import defaultdict

import numpy as np
import pytest

from support.gate import passed, session_of_histories
from support.performance import launched, result

#: Twenty nights whose spread is 1.
WOBBLE = np.array(
    [0.3, -1.2, 0.9, -0.4, 1.6, -0.8, 0.1, -1.7, 0.6, 1.1, -0.2, -1.0, 1.3, 0.4, -0.6, 1.9, -1.4, 0, 0.7, -0.9]
)


def speeds(*changes, spread=0.6, before=20, **more):
    """Nights around 100, and then nights that differ from it by these amounts, with the same noise."""
    shifts = np.concatenate([np.zeros(before), changes])
    return [result(value, **more) for value in 100 + shifts + spread * np.resize(WOBBLE, len(shifts))]


def together(*histories):
    return [[fact for night in nights for fact in night] for nights in zip(*histories, strict=True)]


def exactly(*values, **more):
    return [result(value, **more) for value in values]


def profiled(last, case=""):
    usual = {"MatMul": 600, "Add": 300, "Tiny": 0.5, "hcom_allReduce__5_0": 500}
    return [launched(usual, case)] * 20 + [launched(usual | last, case)]


THREE = {"MatMul": 600, "Add": 300, "Norm": 200}


def three_kernels(last):
    return together(speeds(-20), [launched(THREE, "")] * 20 + [launched(last, "")])


PERCENTILES = [speeds(p / 12, p / 12, p / 12, p / 12, metric=f"p{p}_ms", better="lower") for p in range(20, 100, 8)]
HISTORIES = {
    "a steady throughput that falls is news tonight": (speeds(-5), [21]),
    "one that swings is not": (speeds(-20, spread=15), []),
    "a lower latency is no regression": (speeds(-20, -20, better="lower"), []),
    "an accuracy that never moved": (exactly(*[0.71] * 6, 0.70), [7]),
    "under one percent is nothing": (exactly(*[0.71] * 6, 0.705), []),
    "an accuracy that flips now and then": (exactly(*[0.9, 0.9, 0.9, 0.9, 0.87] * 5), [5, 10, 15]),
    "three nights are too few": (exactly(100, 100, 100, 50), []),
    "a count that was zero": (exactly(0, 0, 0, 0, 3, better="lower"), [5]),
    "a small step shows in some nights": (speeds(*[-2.2] * 8), [23]),
    "a creep is one incident": (speeds(*-0.5 * np.arange(1, 31), spread=1), [28]),
    "an outlier alarms on its own night": (speeds(-10, 0, 0, 0, 0, 0), [21]),
    "a good outlier starts nothing": (speeds(10, 0, 0, 0, 0, 0), []),
    "a repair ends it": (speeds(-6, -6, -6, -6, *[0] * 10), [21]),
    "a relapse is news": (speeds(-6, -6, 0, 0, -6), [21, 25]),
    "a second step is news": (speeds(-6, -6, -6, -12, -12), [21, 24]),
    "a gain becomes the standard": (speeds(*[10] * 6, 4), [27]),
    "frequent outliers make it wait": (speeds(*[-9, *[0] * 7] * 4, -9, -9, before=40), [41, 49, 57, 65, 74]),
    "ten percentiles are one incident": (together(*PERCENTILES), [21]),
    "two metrics are two": (together(speeds(-5), speeds(-5, metric="accuracy")), [21, 21]),
    "other settings start a history": ([*speeds(config="batch=8"), result(50, config="batch=4")], []),
    "other jobs have other histories": (together(speeds(0), [*[[]] * 20, result(50, job="slow")]), []),
    "no direction, no verdict": (speeds(-50, better=None, metric="depth"), []),
    "a stated direction": (speeds(50, better=None, metric="queue_length"), [21]),
    "a stated threshold": (speeds(-10, -30, metric="loose"), [22]),
    "a threshold alone works both ways": (speeds(30, 0, -30, better=None, metric="loose"), [21, 23]),
    "a metric stops": (together(speeds(0, 0), [*speeds(metric="lost"), [], []]), []),
    "a kernel is to blame": (together(speeds(-20), profiled({"MatMul": 800, "Add": 350})), [21]),
    "no kernel is": (together(speeds(-20), profiled({"Tiny": 4, "hcom_allReduce__5_0": 2000})), [21]),
    "a kernel takes another's place": (three_kernels({"MatMulV3": 600, "Add": 550, "Norm": 200}), [21]),
    "all kernels are slower": (three_kernels({name: us * 1.25 for name, us in THREE.items()}), [21]),
    "a kernel is only part of it": (three_kernels(THREE | {"Norm": 288}), [21]),
    "collectives added most": (together(speeds(-20), profiled({"Add": 360, "hcom_allReduce__5_0": 2000})), [21]),
    "nor is another case's": (together(speeds(-20), speeds(0, case="d"), profiled({"Add": 900}, "d")), [21]),
    "nor is one for an accuracy": (together(speeds(-20, metric="accuracy"), profiled({"Add": 900})), [21]),
    "a test has a kernel too": (together([passed(seconds=s) for s in [9] * 20 + [12]], profiled({"Cast": 200})), []),
    "a profile's memory grows": (
        [launched({}, content="memory", peak_allocated_bytes=n << 30) for n in (8, 8, 8, 9)],
        [],
    ),
}
RULES = '[[metric]]\nname = "queue*"\nbetter = "lower"\n[[metric]]\nname = "loose"\ncase = "c"\nthreshold = 0.2\n'


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("config")
    (folder / "settings.toml").write_text(RULES)
    return session_of_histories({name: nights for name, (nights, _) in HISTORIES.items()}, config_folder=folder)


def by_history(rows):
    found = defaultdict(list)
    for row in rows:
        name, night = row["run_id"].split(":")
        found[name].append({"night": int(night), **row})
    return defaultdict(list, {name: sorted(rows, key=lambda row: row["night"]) for name, rows in found.items()})


@pytest.fixture(scope="module")
def worse(session):
    rows = " union all by name ".join(f"from internal.{kind}" for kind in ("metric_worse", "slower", "memory_growth"))
    return by_history(session.rows(f"from ({rows}) join internal.timeline using (line, step) order by kind"))


@pytest.mark.parametrize("name", HISTORIES)
def test_history(worse, name):
    new = [row for row in worse[name] if row["since_run_id"] == row["run_id"] and row["kind"] == "metric_worse"]
    assert [row["night"] for row in new] == HISTORIES[name][1]


@pytest.mark.parametrize(
    ("name", "nights"),
    [
        ("an outlier alarms on its own night", [21]),
        ("a repair ends it", [21, 22, 23, 24]),
        ("a creep is one incident", range(28, 51)),
    ],
)
def test_it_is_ongoing_only_while_it_lasts(worse, name, nights):
    assert [row["night"] for row in worse[name]] == list(nights)


@pytest.mark.parametrize(
    ("name", "details"),
    [
        ("a steady throughput that falls is news tonight", ["speed fell 4.8%: 95.2, usually 100"]),
        ("a count that was zero", ["speed rose: 3, usually 0"]),
        (
            "a kernel is to blame",
            [
                "; kernel MatMul (slower kernel) has 80% of the added time, Add (slower kernel) has 20%",
                "kernel MatMul [8] is 33% slower: 800 us, usually 600 us; 2 other times rose too",
            ],
        ),
        ("no kernel is", ["; no kernel accounts for it, but collectives wait longer"]),
        ("nor is another case's", ["usually 100", "usually 300 us; 1 other time rose too"]),
        ("nor is one for an accuracy", ["usually 100", "usually 300 us; 1 other time rose too"]),
        ("a test has a kernel too", ["; kernel Cast (new cast) has 100% of the added time"] * 2),
        ("a profile's memory grows", ["peak memory is 9.0 GiB, usually 8.0 GiB"]),
    ],
)
def test_what_a_row_says(worse, name, details):
    found = [row["detail"] for row in worse[name]]
    assert [text[-len(end) :] for text, end in zip(found, details, strict=True)] == details


@pytest.mark.parametrize(
    ("name", "blame"),
    [
        ("a kernel takes another's place", "kernel Add (slower kernel) has 100% of the added time"),
        (
            "all kernels are slower",
            "no one kernel is to blame: 3 are all about 25% slower, as on a slower or busy card",
        ),
        ("a kernel is only part of it", "100% of the added time, but the whole profile is only 8% slower"),
        ("collectives added most", "no kernel accounts for it, but collectives wait longer"),
    ],
)
def test_a_kernel_is_blamed_only_for_its_part(worse, name, blame):
    assert worse[name][0]["detail"].endswith(blame)


def test_rows_that_one_kernel_explains_have_one_cause(worse):
    assert len({row["cause"] for row in worse["a kernel is to blame"]}) == 1
    assert len({row["cause"] for row in worse["nor is another case's"]}) == 2


def test_the_history_says_what_was_not_judged_and_what_improved(session):
    history = by_history(session.rows("from metric_history"))
    last = {name: rows[-1]["status"] for name, rows in history.items()}
    assert last["no direction, no verdict"] == "no_direction"
    assert last["other settings start a history"] == "no_history"
    assert last["a lower latency is no regression"] == "better"
    stopped = session.sql("select line, step, metric from internal.stopped_metrics order by all").fetchall()
    assert stopped == [("series a metric stops", night, "lost") for night in (21, 22)]


def test_a_run_is_judged_against_a_baseline_of_one_night(session):
    def against(run, baseline):
        return session.against(run, baseline).rows("select detail from internal.metric_worse")

    assert against("three nights are too few:4", "a steady throughput that falls is news tonight:1")
    assert not against("a steady throughput that falls is news tonight:20", "three nights are too few:1")
