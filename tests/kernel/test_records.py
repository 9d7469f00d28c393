"""Tensors, shapes, timestamps and asserts in both containers."""

import struct

import ml_dtypes
import numpy as np
import pytest
from xxhash import xxh3_128_hexdigest

from kdump_etl.decoders.formats.kernel_dump import model
from support.kernel import codes, column, from_fifo, from_legacy, messages, picked
from synth.kernel import Print, Stamp, Tensor, large_tensor, shape_record, tlv

both = pytest.mark.parametrize("decode", [from_fifo, from_legacy])
SIX = np.arange(6, dtype=np.int32)


@both
@pytest.mark.parametrize(
    "dtype",
    [
        *("float32", "float16", "float64", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
        *("bool", "complex64", "complex128", ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2),
    ],
)
def test_a_tensor_has_its_elements_and_not_its_padding(decode, dtype):
    values = np.array([1, 0, 1]).astype(dtype)
    [tensor] = decode([Tensor(values)])["tensors"]
    assert picked(tensor, "dtype numel max_value shape") == (values.dtype.name, 3, 1, None)
    assert tensor["digest"] == xxh3_128_hexdigest(values.tobytes())


@pytest.mark.parametrize(
    ("code", "data", "expected"),
    [
        (34, [0x08, 0x90], ("hifloat8", 2, -2, 1)),
        (37, [126, 129], ("float8_e8m0", 2, 0.5, 4)),
        (40, [0x7A], ("float4_e2m1", 2, -1, 6)),
    ],
)
def test_the_small_floats_of_the_950(code, data, expected):
    [tensor] = from_fifo([Tensor(np.array(data, np.uint8), dtype_code=code)])["tensors"]
    assert picked(tensor, "dtype numel min_value max_value") == expected


@both
@pytest.mark.parametrize("code", [33, 29, 42, 2**32 - 1])
def test_a_doubtful_dtype_stays_raw_bytes(decode, code):
    values = np.arange(8, dtype=np.int32)
    tables = decode([Tensor(values, dtype_code=code)])
    assert picked(tables["tensors"][0], "dtype dtype_code max_value") == (None, code, None)
    assert (tables["tensors"][0]["digest"], codes(tables)) == (xxh3_128_hexdigest(values), ["unknown_dtype"])


def test_a_fifo_tensor_says_who_wrote_it():
    tables = from_fifo(
        [Tensor(SIX.reshape(2, 3), 5, block=9, position="L0C", address=0x40)], core_type="aic", core_id=3
    )
    names = "origin core_type core_id block_idx desc_id position address shape byte_offset"
    assert picked(tables["tensors"][0], names) == ("kernel_dump", "aic", 3, 9, 5, "L0C", 0x40, [2, 3], 56)
    assert picked(tables["kernel_blocks"][0], "container core_type core_id overflowed") == ("fifo", "aic", 3, None)


def test_without_a_size_the_whole_value_is_data():
    assert from_legacy([Tensor(np.ones(16, np.float16), has_size=False)])["tensors"][0]["numel"] == 16


@both
def test_a_desc_is_unsigned_and_each_tensor_has_its_own_dtype(decode):
    tables = decode([Tensor(SIX, 0x80000001), Tensor(SIX.astype(np.float16), 0x80000001)])
    assert column(tables["tensors"], "desc_id") == [2147483649] * 2
    assert column(tables["tensors"], "dtype") == ["int32", "float16"]


@both
def test_a_shape_record_is_used_up_by_the_next_tensor(decode):
    tables = decode([shape_record(6, 1), shape_record(3, 2), Print("x"), Tensor(SIX), Tensor(SIX)])
    assert column(tables["tensors"], "shape") == [[3, 2], None]


def test_an_inline_shape_wins_and_a_rank_above_eight_is_no_shape():
    too_deep = tlv(3, struct.pack("<10I", 9, *[1] * 9))
    tables = from_fifo([shape_record(3, 2), Tensor(SIX, shape=(2, 3)), Tensor(SIX), too_deep, Tensor(SIX)])
    assert column(tables["tensors"], "shape") == [[2, 3], None, None]


def test_shapes_and_large_tensors_reach_across_batches(monkeypatch):
    monkeypatch.setattr(model, "_BATCH_RECORDS", 1)
    tables = from_fifo([shape_record(3, 2), Print("x"), Tensor(SIX), shape_record(6), *large_tensor(Tensor(SIX), 8)])
    assert (column(tables["tensors"], "shape"), len(tables["kernel_blocks"])) == ([[3, 2], [6]], 1)


@both
@pytest.mark.parametrize("shape", [(2, 4), (2, 2), (2**32 - 1,) * 8])
def test_shape_and_count_are_both_kept_when_they_disagree(decode, shape):
    tables = decode([Tensor(SIX, shape=shape)])
    assert (picked(tables["tensors"][0], "shape numel"), codes(tables)) == ((list(shape), 6), ["shape_mismatch"])


def test_a_tensor_that_claims_more_than_its_record_holds():
    tables = from_fifo([tlv(2, struct.pack("<60xI", 2**31) + bytes(32)), Tensor(SIX)])
    assert (column(tables["tensors"], "numel"), codes(tables)) == ([6], ["malformed"])


def test_a_large_tensor_ignores_pieces_that_repeat():
    values = np.arange(100, dtype=np.int16)
    a, b, c = large_tensor(Tensor(values, 4), 72)
    tables = from_fifo([a, b, a, b, c, c, a, b, c])
    assert column(tables["tensors"], "digest") == [xxh3_128_hexdigest(values)] * 2
    assert not tables["problems"]


@pytest.mark.parametrize(("kept", "code"), [([0, 1], "truncated"), ([0, 2], "truncated"), ([2], "malformed")])
def test_a_large_tensor_that_lacks_a_piece_is_reported(kept, code):
    pieces = large_tensor(Tensor(np.arange(100, dtype=np.int16)), 72)
    tables = from_fifo([*(pieces[index] for index in kept), Tensor(SIX)])
    assert (column(tables["tensors"], "numel"), codes(tables)) == ([6], [code])


@both
def test_reserved_timestamps_have_names(decode):
    tables = decode([Stamp(desc, 2**40 + desc, pc=2**63) for desc in (0, 0x32, 0x66, 0x1FFF, 0xFFF, 0x10000)])
    names = ["WRAP_FIRST", "MTE2_DATACOPY", "MATMUL_OBJ", "MC2_END"]
    assert column(tables["timestamps"], "name") == [*(f"TIME_STAMP_{name}" for name in names), None, None]
    assert picked(tables["timestamps"][1], "desc_id cycle pc entry_cycle") == (0x32, 2**40 + 0x32, 2**63, None)


def test_a_fifo_timestamp_has_its_block_and_entry():
    assert picked(from_fifo([Stamp(7, 120, block=5, entry=100)])["timestamps"][0], "block_idx entry_cycle") == (5, 100)


@both
def test_asserts_are_marked(decode):
    assert column(decode([Print("a"), Print("b", is_assert=True)])["prints"], "is_assert") == [False, True]


def test_simt_prints_of_two_blocks_with_one_thread_stay_apart():
    records = [Print("%s", "a", block=0, thread=(1, 2, 3)), Print("b", block=4, thread=(1, 2, 3), is_assert=True)]
    rows = from_fifo(records, core_type="simt")["prints"]
    assert [picked(row, "core_type block_idx simt_block thread_idx is_assert message") for row in rows] == [
        ("simt", 0, [0, 0, 0], [1, 2, 3], False, "a"),
        ("simt", 4, [4, 0, 0], [1, 2, 3], True, "b"),
    ]


@both
def test_a_record_of_an_unknown_tag_is_stepped_over(decode):
    tables = decode([Print("a"), tlv(77, bytes(16)), Print("b")])
    assert (messages(tables), codes(tables)) == (["a", "b"], ["unknown_record"])


def test_records_that_are_not_padded_are_read_too():
    records = [tlv(1, struct.pack("<8xQ", 8) + b"x" * (n % 7) + b"\0") for n in range(400)]
    assert messages(from_fifo(records)) == ["x" * (n % 7) for n in range(400)]


def test_a_fifo_tensor_is_ordered_by_the_entry_of_its_launch():
    first = [Stamp(0, 100, block=1, entry=100), Tensor(SIX, block=1)]
    second = [Tensor(SIX, block=2), Stamp(0, 900, block=2, entry=900), Tensor(SIX, block=2)]
    assert column(from_fifo(first + second)["tensors"], "sequence_no") == [100, 900, 900]
    assert column(from_fifo([Tensor(SIX)])["tensors"], "sequence_no") == [None]
