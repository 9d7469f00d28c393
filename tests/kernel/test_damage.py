"""Cut and mutated dumps. `decode_bytes` fails a test in which a decoder raises."""

import random
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.kernel import codes, messages
from support.rows import decode_bytes
from synth.kernel import Print, Stamp, Tensor, fifo_file, large_tensor, legacy_file, shape_record, tlv

RECORDS = [
    record
    for n in range(30)
    for record in (
        Print("%d %s %f\n", n, "ab", n / 3),
        Stamp(n, 100 + n, entry=100),
        shape_record(2, 4),
        Tensor(np.full(8, n, np.float16), n),
    )
]
SAMPLES = [
    fifo_file(RECORDS),
    fifo_file([*RECORDS, *large_tensor(Tensor(np.arange(400)), 512)], ring_bytes=1944, drain_every=9),
    fifo_file(
        [Print("%d", n, thread=(n, 0, 0)) if n % 9 else tlv(0xF0A55A0F, bytes(64)) for n in range(40)], core_type="simt"
    ),
    legacy_file({0: RECORDS[:12], 1: RECORDS, 3: []}, slot_bytes=1024),
]
WORDS = st.sampled_from([0, 1, 2, 3, 6, 8, 10, 11, 12, 40, 64, 1000, 2**31, 2**32 - 1]).map(struct.Struct("<I").pack)
EDITS = st.tuples(st.floats(0, 1), st.sampled_from([4, 4, 4, 0, 9, 200, 10**6]), WORDS | st.binary(max_size=9))


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES), st.lists(EDITS, min_size=1, max_size=6))
def test_any_damage_gives_rows_or_problems_and_no_more_than_the_input_holds(sample, edits):
    data = bytearray(sample)
    for place, removed, inserted in edits:
        at = int(place * len(data)) // 4 * 4
        data[at : at + removed] = inserted
    tables = decode_bytes(data, "asc_kernel_data_aiv_0.bin")
    assert tables["kernel_blocks"] or tables["problems"]
    assert sum(tensor["size_bytes"] for tensor in tables["tensors"]) <= len(data)


def prints(count):
    return fifo_file([Print("n=%d\n", n) for n in range(count)])


def test_a_cut_last_record_is_reported_where_it_starts():
    tables = decode_bytes(prints(3)[:-5])
    [problem] = tables["problems"]
    assert messages(tables) == ["n=0\n", "n=1\n"]
    assert (problem["code"], problem["severity"], problem["byte_offset"]) == ("truncated", "error", 56 + 96)


def test_a_cut_header_is_reported():
    assert codes(decode_bytes(prints(1)[:30])) == ["truncated"]


@pytest.mark.parametrize(
    ("at", "removed", "inserted"),
    [
        (0, 8, b"\xde\xad\xbe\xef" * 2),
        (4, 4, struct.pack("<I", 2**26)),
        (4, 4, struct.pack("<I", 160)),
        (0, 48, bytes(48)),
        (20, 13, b""),
    ],
)
def test_a_damaged_record_costs_only_itself(at, removed, inserted):
    data = bytearray(prints(200))
    data[56 + 100 * 48 + at : 56 + 100 * 48 + at + removed] = inserted
    tables = decode_bytes(data)
    assert messages(tables) == [f"n={n}\n" for n in range(200) if n != 100]
    assert codes(tables) == ["malformed"]


@pytest.mark.parametrize(
    "data",
    [random.Random(0).randbytes(200_000), bytes(4096), np.arange(1, 999, dtype=np.int32).tobytes(), b"text\n"],
    ids=len,
)
def test_other_files_are_not_taken_for_dumps(data):
    assert decode_bytes(data, "input.bin")["kind"] is None
