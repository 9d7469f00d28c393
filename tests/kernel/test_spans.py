import pytest

from support.rows import session_of


def stamps(*pairs, core=0, block=0, entry=None, first=0, **more):
    """Rows of `timestamps` from (id, cycle) pairs, in a file of that core."""
    writer = {"source": f"core_{core}.bin", "core_type": "aiv", "core_id": core, "block_idx": block}
    return [
        {**writer, "byte_offset": first + 48 * index, "desc_id": desc, "cycle": cycle, "entry_cycle": entry, **more}
        for index, (desc, cycle) in enumerate(pairs)
    ]


def spans_of(timestamps, columns="span, launch_no, cycles", **tables):
    session = session_of(timestamps=timestamps, **tables)
    return session.sql(f"select {columns} from spans order by start_cycle, core_id").fetchall()


def test_a_span_joins_consecutive_stamps_and_takes_their_names():
    rows = stamps((0, 100), (7, 130), (8, 180), entry=100)
    rows[0]["name"] = "TIME_STAMP_WRAP_FIRST"
    assert spans_of(rows) == [("TIME_STAMP_WRAP_FIRST -> 7", 1, 30), ("7 -> 8", 1, 50)]


def test_a_new_entry_is_a_new_launch():
    rows = stamps((7, 110), (8, 120), entry=100) + stamps((7, 910), (8, 950), entry=900, first=96)
    assert spans_of(rows) == [("7 -> 8", 1, 10), ("7 -> 8", 2, 40)]


def test_without_entries_id_zero_opens_a_launch():
    assert spans_of(stamps((0, 100), (7, 110), (0, 900), (7, 930))) == [("0 -> 7", 1, 10), ("0 -> 7", 2, 30)]


def test_a_block_keeps_counting_launches_on_another_core():
    rows = stamps((7, 110), (8, 120), entry=100) + stamps((7, 910), (8, 950), entry=900, core=5)
    assert spans_of(rows, "core_id, launch_no") == [(0, 1), (5, 2)]


def test_replayed_stamps_give_no_second_span():
    rows = stamps((0, 100), (7, 110), (8, 130), (0, 100), (7, 110), (8, 130), (9, 190), entry=100)
    assert [cycles for _, _, cycles in spans_of(rows)] == [10, 20, 60]


def test_console_stamps_of_two_cores_with_one_entry_stay_apart():
    pairs = [(0, 100), (7, 150), (0, 100), (7, 120)]
    rows = [
        {"line_no": n, "desc_id": desc, "cycle": cycle, "entry_cycle": 100} for n, (desc, cycle) in enumerate(pairs)
    ]
    assert sorted(spans_of(rows, "span, cycles")) == [("0 -> 7", 20), ("0 -> 7", 50)]


def test_a_stale_slot_gives_no_spans():
    rows = stamps((7, 1), (8, 2), header_at=0) + stamps((7, 3), (8, 9), header_at=1024, first=1024)
    blocks = [{"source": "core_0.bin", "byte_offset": at, "is_stale": at > 0} for at in (0, 1024)]
    assert spans_of(rows, "cycles", kernel_blocks=blocks) == [(1,)]


@pytest.mark.parametrize(
    ("soc", "duration_us"),
    [("910B3", 20), ("Ascend910_9382", 20), ("Atlas A2", 20), ("ascend950PR_9599", 1), ("310P3", None), (None, None)],
)
def test_microseconds_only_where_the_counter_is_known(soc, duration_us):
    runs = [{"run_id": "run", "soc": soc}]
    assert spans_of(stamps((7, 0), (8, 1000)), "duration_us", runs=runs) == [(duration_us,)]


def test_core_balance_shows_the_lagging_core():
    rows = [row for core, end in enumerate((100, 300, 100)) for row in stamps((7, 0), (8, end), core=core, block=core)]
    query = "select core_id, block_idx, core_count, typical_cycles, ratio, slowness_rank from core_balance order by 1"
    found = session_of(timestamps=rows).sql(query).fetchall()
    assert found == [(0, 0, 3, 100, 1, 2), (1, 1, 3, 100, 3, 1), (2, 2, 3, 100, 1, 2)]


def test_an_empty_lake_has_no_spans():
    assert session_of().rows("from core_balance") == []
