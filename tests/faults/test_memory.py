import random
from datetime import datetime, timedelta

from support.rows import session_of

START = datetime(2026, 1, 1, 2)


def events(*steps, **columns):
    """(address, size) allocates and (address,) frees, a second apart."""
    return [
        {
            "event": "alloc" if size else "free",
            "address": address,
            "size_bytes": size[0] if size else None,
            "logged_at": START + timedelta(seconds=second),
            "line_no": second + 1,
            "pid": 7,
            **columns,
        }
        for second, (address, *size) in enumerate(steps)
    ]


def peaks(rows):
    query = "select peak_bytes, live_blocks, live_bytes, is_complete from memory_peaks order by case_name, pid"
    return session_of(memory_events=rows).sql(query).fetchall()


def test_a_reused_address_pairs_with_its_own_free():
    session = session_of(memory_events=events((16, 100), (16,), (16, 30), (512, 5), (16,)))
    assert session.sql("select size_bytes, free_line_no, is_live from allocations order by line_no").fetchall() == [
        (100, 2, False),
        (30, 5, False),
        (5, None, True),
    ]
    assert session.sql("select list(live_bytes order by step_no) from live_memory").fetchall() == [
        ([100, 0, 30, 35, 5],)
    ]


def test_processes_and_cases_keep_their_own_blocks():
    rows = events((16, 100)) + events((16, 7), (16,), pid=8) + events((16, 9), case_name="other")
    assert peaks(rows) == [(100, 1, 100, True), (7, 0, 0, True), (9, 1, 9, True)]


def test_a_free_without_its_allocation_subtracts_nothing():
    assert peaks(events((99,), (16, 100), (16,), (16,))) == [(100, 0, 0, False)]


def test_frees_alone_leave_the_peak_unknown():
    assert peaks(events((16,), (32,))) == [(None, None, None, False)]


def test_an_allocation_at_a_live_address_replaces_the_block():
    assert peaks(events((16, 100), (16, 40))) == [(100, 1, 40, False)]


def test_a_failed_allocation_holds_nothing():
    assert peaks(events((16, 100), (0, 1 << 40))) == [(100, 1, 100, True)]


def test_a_log_that_fills_every_file_may_have_rolled_over():
    rows = [{**row, "source": f"plog-{row['line_no']:02}"} for row in events(*((16 * n, 1) for n in range(1, 11)))]
    assert peaks(rows) == [(10, 10, 10, False)]


def test_peaks_agree_with_a_replay():
    rng, live, steps, peak = random.Random(1), {}, [], 0
    for _ in range(2000):
        address = rng.randrange(1, 40) << 20
        if live.pop(address, None):
            steps.append((address,))
        else:
            live[address] = rng.randrange(1, 1 << 20)
            steps.append((address, live[address]))
        peak = max(peak, sum(live.values()))
    rows = events(*steps)
    rng.shuffle(rows)
    assert peaks(rows) == [(peak, len(live), sum(live.values()), True)]
