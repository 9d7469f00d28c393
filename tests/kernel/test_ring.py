"""FIFO files from a model of the ring and of the host that drains it."""

import random

import numpy as np
import pytest

from support.kernel import codes, column, from_fifo, messages
from support.rows import decode_bytes
from synth.kernel import Print, Stamp, Tensor, encode, fifo_file, fifo_header, large_tensor, tlv


def numbered(count, first=0):
    return [Print("n=%d\n", number) for number in range(first, first + count)]


def texts(records):
    return [record.text % record.arguments for record in records if isinstance(record, Print)]


def mixed(rng, count, repeats=False):
    """Records of many sizes. With `repeats`, some prints and tensors are the same each time."""
    makers = [
        lambda n: Print("step %d of %s\n", n, "x" * rng.randrange(20)),
        lambda n: Stamp(rng.randrange(8), 1000 + n, block=rng.randrange(48), entry=1000),
        lambda n: Tensor(np.arange(n, n + rng.randrange(1, 40), dtype=np.int32), n),
    ]
    makers += [lambda n: Print("begin\n"), lambda n: Tensor(np.zeros(8, np.int32), 0)] * repeats
    return [rng.choice(makers)(number) for number in range(1, count + 1)]


def assert_holds(tables, records):
    assert messages(tables) == texts(records)
    assert column(tables["timestamps"], "cycle") == [record.cycle for record in records if isinstance(record, Stamp)]
    assert column(tables["tensors"], "desc_id") == [record.desc for record in records if isinstance(record, Tensor)]


def test_a_thousand_prints_through_the_default_ring_are_a_thousand():
    records = numbered(1000)
    assert len(encode(records[0])) == 48
    tables = from_fifo(records)
    assert messages(tables) == texts(records)
    [problem] = tables["problems"]
    assert (problem["code"], problem["severity"]) == ("ring_replay", "info")
    assert str(360 * 48) in problem["message"]


def test_a_replay_that_starts_inside_a_record():
    records = [r for n in range(100) for r in (Print("n=%d\n", n), Tensor(np.full(100, n, np.float32), n))]
    tables = from_fifo(records)
    assert_holds(tables, records)
    assert codes(tables) == ["ring_replay"]


@pytest.mark.parametrize("replay", [True, False])
def test_random_streams_of_distinct_records_come_back_exactly(replay):
    for seed in range(60):
        rng = random.Random(seed)
        records = mixed(rng, rng.randrange(10, 200))
        ring_bytes, drain_every = rng.choice([920, 1944, 8088]), rng.choice([None, 1, 3, 17])
        tables = from_fifo(records, ring_bytes=ring_bytes, drain_every=drain_every, replay=replay)
        assert_holds(tables, records)
        assert set(codes(tables)) <= {"ring_replay"}, seed


@pytest.mark.parametrize("count", [19, 20, 38, 39, 100])
def test_laps_that_leave_eight_bytes_have_no_skip_record(count):
    records = numbered(count)
    assert messages(from_fifo(records, ring_bytes=920, drain_every=7)) == texts(records)


def test_identical_records_are_counted_by_the_skip_record():
    records = [Print("same\n")] * 3000 + numbered(1500)
    tables = from_fifo(records, drain_every=150)
    assert messages(tables) == texts(records)


def test_identical_records_of_a_host_that_does_not_replay_are_all_kept():
    tables = from_fifo([Print("same %d\n", 1)] * 2000, replay=False)
    assert len(tables["prints"]) == 2000
    assert not tables["problems"]


def test_a_last_lap_that_cannot_be_judged_is_kept_and_reported():
    tables = from_fifo([Print("n=%d\n", 1)] * 1000, replay=False)
    assert len(tables["prints"]) == 1000
    assert codes(tables) == ["ring_replay_possible"]


def test_a_print_that_falls_on_its_own_copy_is_not_taken_for_the_replay():
    records = [r for n in range(700) for r in (Print("n=%d\n", 0), Stamp(1, 10 + n, entry=1))]
    assert_holds(from_fifo(records, drain_every=100), records)


def test_a_filtered_file_has_no_laps():
    records = mixed(random.Random(1), 400)
    tables = decode_bytes(fifo_header(ring_bytes=920) + b"".join(map(encode, records)))
    assert_holds(tables, records)
    assert not tables["problems"]


def test_a_filtered_file_is_read_again_after_a_replay_that_starts_inside_a_record():
    records = numbered(40)
    body = b"".join(map(encode, records))
    tables = decode_bytes(
        fifo_header(ring_bytes=1944) + body[: 30 * 48] + body[5 * 48 + 16 : 12 * 48] + body[30 * 48 :]
    )
    assert messages(tables) == texts(records)
    assert codes(tables) == ["ring_replay"]


def test_a_lost_header_costs_only_the_header():
    records = numbered(1500)
    tables = decode_bytes(fifo_file(records, drain_every=100)[56 + 480 :], "d/asc_kernel_data_aic_7.bin")
    assert messages(tables) == texts(records[10:])
    assert {(row["core_type"], row["core_id"]) for row in tables["prints"]} == {("aic", 7)}
    assert codes(tables) == ["header_missing", "ring_replay"]


def test_records_with_neither_header_nor_name_are_recognised():
    tables = decode_bytes(fifo_file(numbered(5))[56:], "x")
    assert (tables["kind"], len(tables["prints"]), tables["prints"][0]["core_id"]) == ("kernel_dump", 5, None)


def test_a_second_header_starts_another_ring():
    first, second = numbered(900), numbered(900, 5000)
    tables = decode_bytes(fifo_file(first, core_id=1) + fifo_file(second, core_id=1))
    assert messages(tables) == texts(first + second)
    assert len(tables["kernel_blocks"]) == 2
    assert codes(tables) == ["ring_replay", "ring_replay", "second_header"]


@pytest.mark.parametrize("lost", [3, 16, 44])
def test_a_second_header_after_a_cut_record(lost):
    tables = decode_bytes(fifo_file(numbered(3))[:-lost] + fifo_file(numbered(2, 10)))
    assert messages(tables) == texts(numbered(2) + numbered(2, 10))
    assert codes(tables) == ["second_header", "truncated"]


def test_a_header_inside_a_tensor_is_only_data():
    tables = from_fifo([Tensor(np.frombuffer(fifo_file(numbered(2)), np.uint8)), Print("after")])
    assert (messages(tables), len(tables["tensors"]), codes(tables)) == (["after"], 1, [])


def test_every_cut_of_a_wrapped_file_gives_a_prefix():
    records = numbered(50)
    data = fifo_file(records, ring_bytes=904, drain_every=11)
    for size in range(56, len(data), 20):
        found = messages(decode_bytes(data[:size]))
        assert list(dict.fromkeys(found)) == texts(records)[: len(set(found))], size


def test_a_dropped_chunk_is_reported_by_the_size_of_its_lap():
    data = fifo_file(numbered(1000), replay=False)
    tables = decode_bytes(data[: 56 + 480] + data[56 + 960 :])
    assert (len(tables["prints"]), codes(tables)) == (990, ["ring_mismatch"])


def test_a_large_tensor_through_a_ring_that_replays():
    values = np.arange(30_000, dtype=np.float32).reshape(100, 300)
    tables = from_fifo([Print("a"), *large_tensor(Tensor(values, 9, block=2), 8192), Print("b")])
    [tensor] = tables["tensors"]
    assert (tensor["shape"], tensor["numel"], tensor["block_idx"]) == ([100, 300], 30_000, 2)
    assert tensor["digest"] == from_fifo([Tensor(values)], ring_bytes=1 << 18)["tensors"][0]["digest"]
    assert (messages(tables), codes(tables)) == (["a", "b"], ["ring_replay"])


def thread_print(number):
    return encode(Print("t=%d\n", number, thread=(number, 0, 0)))


@pytest.mark.parametrize("unfinished", [tlv(0xF0A55A0F, b"\x07" * 64), bytes(72)], ids=["tagged", "zeros"])
def test_simt_records_saved_again_after_an_unfinished_one(unfinished):
    a, b, c, d, e = map(thread_print, range(5))
    assert len(a) == len(unfinished)
    tables = from_fifo([a, unfinished, c, d, b, c, d, e], core_type="simt")
    assert (messages(tables), codes(tables)) == ([f"t={n}\n" for n in range(5)], ["ring_replay"])


def test_a_simt_record_that_was_never_finished():
    tables = from_fifo([thread_print(0), tlv(0xF0A55A0F, bytes(64)), thread_print(2)], core_type="simt")
    assert (messages(tables), codes(tables)) == (["t=0\n", "t=2\n"], ["unfinished_record"])
