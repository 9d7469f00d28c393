from datetime import UTC, datetime, timedelta

import pytest

from kdump_etl.output.parts.excerpts import Place, excerpts
from support.rows import session_of

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("names", "hours_apart", "labels"),
    [
        (["n1", "n2", "n3"], 24, ["03-02", "03-03"]),
        (["n1", "n2", "n3"], None, ["n2", "n3"]),
        (["nightly-build-1", "nightly-build-2", "nightly-build-3"], 24, ["03-02", "03-03"]),
        (["nightly-build-1", "nightly-build-2", "nightly-build-3"], 1, ["03-01 13:00", "03-01 14:00"]),
        (["nightly-build-1", "nightly-build-2", "nightly-build-3"], 0, ["03-01 (1)", "03-01 (2)"]),
        (["1-nightly-build", "2-nightly-build", "3-nightly-build"], None, ["2-ni…y-build", "3-ni…y-build"]),
    ],
)
def test_recent_runs_end_at_the_run_and_have_distinct_short_labels(names, hours_apart, labels):
    runs = [
        {"run_id": name, "started_at": None if hours_apart is None else NOON + timedelta(hours=hours_apart * n)}
        for n, name in enumerate([*names, "the-run-after-it"])
    ]
    session = session_of(runs=[*runs, {"run_id": "other", "series": "another"}])
    rows = session.rows("from internal.recent_runs(?, 2) order by run_no", [names[-1]])
    assert [row["label"] for row in rows] == labels


def test_a_night_is_dated_in_its_own_zone():
    session = session_of(runs=[{"run_id": "run", "started_at": NOON + timedelta(hours=6), "tz": "+08:00"}])
    assert session.rows("select label from internal.recent_runs('run', 2)") == [{"label": "03-02"}]


def test_a_thinned_memory_curve_keeps_its_peak_and_its_end():
    events = []
    for step in range(2000):
        size = 900 << 20 if step == 1234 else 1 << 20
        events += [{"event": "alloc", "address": 4096, "size_bytes": size}, {"event": "free", "address": 4096}]
    events.append({"event": "alloc", "address": 8192, "size_bytes": 1 << 19})
    start = NOON.replace(tzinfo=None)
    rows = [{**e, "pid": 1, "line_no": n, "logged_at": start + timedelta(seconds=n)} for n, e in enumerate(events)]
    curve = session_of(memory_events=rows).rows("from internal.memory_outline('run', '', '')")
    assert len(curve) < 700
    assert max(point["live_mib"] for point in curve) == 900
    assert (curve[-1]["seconds"], curve[-1]["live_mib"]) == (4000, 0.5)


def test_tests_that_share_a_line_of_a_report_are_told_apart():
    texts = [(1, "z", "z1"), (2, "z", "z2"), (2, "a", "a1"), *((9, name, "tb") for name in "bcd")]
    rows = [{"source": "j.xml", "line_no": n, "line_pos": 1, "test_id": test, "message": m} for n, test, m in texts]
    session = session_of(error_lines=rows)
    stored = session.sql("select header, message from internal.stored_lines order by line_no, record_no").fetchall()
    assert stored == [("", "z1"), *((test, text) for _, test, text in texts[1:])]
    found = excerpts(session, [Place("run", "j.xml", 2), Place("run", "j.xml", 9)])
    assert [one.text for [one] in found.values()] == ["  1 z1\n> 2 z z2\n> 2 a a1"]
