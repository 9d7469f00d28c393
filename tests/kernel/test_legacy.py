"""The slots of a legacy workspace."""

import struct

import numpy as np
import pytest

from support.kernel import codes, column, from_legacy, messages
from support.rows import decode_bytes
from synth.kernel import Print, Stamp, Tensor, legacy_file, legacy_slot

SMALL = {"slot_bytes": 1024}


def writers(rows):
    return [(row["core_type"], row["core_id"], row["block_idx"]) for row in rows]


def patched(data, at, value):
    return data[:at] + struct.pack("<I", value) + data[at + 4 :]


def test_slots_of_a_mixed_kernel():
    tables = decode_bytes(legacy_file({slot: [Print("%d", slot)] for slot in (0, 1, 50)}, **SMALL))
    assert writers(tables["prints"]) == [("aiv", 0, 0), ("aiv", 1, 1), ("aic", 50, 0)]
    assert writers(tables["kernel_blocks"]) == writers(tables["prints"])
    assert (tables["kind"], column(tables["kernel_blocks"], "overflowed")) == ("kernel_dump", [False] * 3)
    assert not tables["problems"]


@pytest.mark.parametrize("slot_bytes", [1024, 1 << 20])
def test_a_cube_only_kernel_leaves_slot_zero_unused(slot_bytes):
    tables = decode_bytes(legacy_file({50: [Print("cube")]}, slot_bytes=slot_bytes))
    assert (messages(tables), writers(tables["prints"])) == (["cube"], [("aic", 50, 0)])


def test_a_950_has_its_cube_cores_from_slot_72():
    tables = decode_bytes(legacy_file({slot: [] for slot in (0, 60, 72, 73)}, first_cube=72, **SMALL))
    assert writers(tables["kernel_blocks"]) == [("aiv", 0, 0), ("aiv", 60, 60), ("aic", 72, 0), ("aic", 73, 1)]


def test_simt_slots_follow_the_cores_of_a_950():
    thread = legacy_slot([Print("t%d", 5, thread=(5, 0, 0))], 3, slot_bytes=2048, meta=struct.pack("<I4x", 5))
    cores = legacy_file({0: [Print("own", thread=(0, 0, 0))]}, **SMALL).ljust(108 * 1024, b"\0")
    tables = decode_bytes(cores + bytes(2048) + thread)
    assert (messages(tables), writers(tables["prints"])[1]) == (["own", "t5"], ("simt", 3, 3))
    assert (column(tables["prints"], "thread_idx"), codes(tables)) == ([None, [5, 0, 0]], [])


def test_an_overflow_is_reported_and_the_dropped_tensors_shape_is_not_passed_on():
    tables = from_legacy([Tensor(np.ones((20, 20), np.float32)), Tensor(np.ones(8, np.float32))])
    assert [(tensor["shape"], tensor["numel"]) for tensor in tables["tensors"]] == [(None, 8)]
    assert (tables["kernel_blocks"][0]["overflowed"], codes(tables)) == (True, ["dump_overflow", "shape_distrusted"])


def test_a_shape_does_not_reach_into_the_next_slot():
    slots = {0: [Tensor(np.ones((20, 20), np.float32))], 1: [Tensor(np.ones(8, np.float32))]}
    tables = decode_bytes(legacy_file(slots, **SMALL))
    assert (tables["tensors"][0]["shape"], codes(tables)) == (None, ["dump_overflow"])


def test_a_cut_inside_a_tensor_gives_no_short_tensor():
    tables = decode_bytes(legacy_file({0: [Print("a"), Tensor(np.ones(64, np.float32))]}, **SMALL)[:200])
    assert (messages(tables), tables["tensors"], codes(tables)) == (["a"], [], ["truncated"])


@pytest.mark.parametrize("size", [24, 72, 500, 1024 + 10])
def test_a_cut_that_loses_records_or_cores_is_reported(size):
    data = legacy_file({0: [Print("a"), Print("b")], 1: [Print("c")]}, **SMALL)
    assert set(codes(decode_bytes(data[:size]))) == {"truncated"}


def test_a_slot_size_of_zero_is_reported_and_the_records_still_load():
    tables = decode_bytes(patched(legacy_file({0: [Print("a")], 1: [Print("b")]}, **SMALL), 0, 0))
    assert (messages(tables), codes(tables)) == (["a", "b"], ["malformed"])


def test_free_bytes_that_wrapped_below_zero():
    tables = decode_bytes(patched(legacy_file({0: [Stamp(1, n) for n in range(30)]}, **SMALL), 12, 2**32 - 16))
    assert (len(tables["timestamps"]), tables["kernel_blocks"][0]["overflowed"]) == (30, True)


def test_a_slot_left_by_a_larger_launch_is_marked():
    data = legacy_slot([Print("new")], 0, block_dim=1, **SMALL) + legacy_slot([Print("old")], 1, block_dim=8, **SMALL)
    tables = decode_bytes(data)
    assert (column(tables["kernel_blocks"], "is_stale"), codes(tables)) == ([False, True], ["stale_slot"])


def test_old_records_past_the_used_part_are_not_read():
    data = legacy_file({0: [Print("a"), Print("b")]}, **SMALL)
    assert messages(decode_bytes(patched(data, 12, 1024 - 72))) == ["a"]
