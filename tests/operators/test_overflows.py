import struct

import pytest

from support.dumps import codes, decoded, pick
from synth.operator import MAGIC, NIGHT, Tensor, data_dump, overflow_dump

NAME = "20260101020000/3/net/1/4/Opdebug.Node_OpDebug.900.90.1767232800000000"


def opdebug(*records):
    return decoded(data_dump("", outputs=[Tensor(bytes(record), "uint8", (len(record),)) for record in records]), NAME)


def new_record(acc_type, *words, version=0):
    body = struct.pack(f"<{4 + len(words)}Q", 1, 2, 7, 0, *words)
    return struct.pack("<6I", MAGIC, version, 1, acc_type, 0, len(body)) + body


def test_the_record_names_the_culprit_and_is_no_tensor():
    tables = decoded(overflow_dump(stream_id=2, task_id=7, status=0x120), NAME)
    assert pick(tables["overflows"], "device_id", "step", "stream_id", "task_id", "dumped_at", "unit", "meaning") == [
        (3, 4, 2, 7, NIGHT, "ai_core", "floating-point overflow; overflow in narrowing to float16")
    ]
    assert not tables["tensors"]


def test_each_unit_of_an_old_record_has_its_own_task():
    record = bytearray(2048)
    for info_at, status_at, task_id, status in ((0, 512, 11, 11 << 8), (128, 768, 12, 2 << 16), (256, 1040, 13, 1)):
        struct.pack_into("<3Q", record, info_at, 1, 2, task_id)
        struct.pack_into("<Q", record, status_at, status)
    struct.pack_into("<2Q", record, 1024, 0xC0DE, 5)
    assert pick(opdebug(record)["overflows"], "unit", "task_id", "status", "meaning", "block_idx", "kernel_code") == [
        ("dha_atomic_add", 11, 0xB00, "source is NaN", None, None),
        ("l2_atomic_add", 12, 0x20000, "underflow", None, None),
        ("ai_core", 13, 1, None, 5, 0xC0DE),
    ]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (
            new_record(0, 65535, 65535, 0xA0, 0xB0, 24, 3, 8),
            {"unit": "aic", "context_id": None, "thread_id": None, "core_id": 24, "block_idx": 3, "status": 8},
        ),
        (
            new_record(1, 5, 6, 0xA0, 0xB0, 24, 3, 0, 0, 9, 0, version=1) + bytes(64),
            {"unit": "aiv", "context_id": 5, "pc_start": 0xA0, "status": 9, "status_words": [0, 0, 9, 0]},
        ),
        (new_record(2, 5, 4, 6, 1, version=1), {"unit": "aicpu", "core_id": 4, "thread_id": 6, "status": 1}),
        (
            new_record(3, 5, 6, 0xA0, 0xB0, 2, 1),
            {"unit": "sdma", "source_address": 0xA0, "target_address": 0xB0, "channel_id": 2, "status": 1},
        ),
    ],
    ids=["aic", "aiv", "aicpu", "sdma"],
)
def test_each_new_record(record, expected):
    (row,) = opdebug(record)["overflows"]
    assert row == row | expected | {"model_id": 1, "stream_id": 2, "task_id": 7, "meaning": None}


def test_status_zero_is_no_overflow():
    tables = opdebug(bytes(2048), new_record(2, 5, 4, 6, 0))
    assert (tables["overflows"], codes(tables)) == ([], [])


@pytest.mark.parametrize("record", [b"short", new_record(9, 1, 1), new_record(0, 1, 1), new_record(2, 5, 4, 6, 1)[:-1]])
def test_a_record_that_cannot_be_read_stays_as_bytes(record):
    tables = opdebug(record, new_record(2, 5, 4, 6, 1))
    assert (codes(tables), pick(tables["overflows"], "unit")) == (["malformed"], ["aicpu"])
    assert pick(tables["tensors"], "dtype", "size_bytes") == [(None, len(record))]
