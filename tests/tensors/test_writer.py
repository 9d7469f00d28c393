import math
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest
from xxhash import xxh3_128_hexdigest

from kdump_etl.tensors.dtypes import DTYPES
from support.tensors import written

NUMERIC = [name for name, kind in DTYPES.items() if kind.is_numeric]


def row_of(values, dtype=None):
    return written(lambda out: out.tensors.add(values, dtype=dtype or values.dtype.name, numel=values.size))["tensors"][
        0
    ]


@pytest.mark.parametrize("dtype", NUMERIC)
@pytest.mark.parametrize("numel", [7, 3001, 70001])
def test_statistics_of_random_bits(dtype, numel):
    kind = DTYPES[dtype]
    data = np.random.default_rng(numel).bytes(kind.size_bytes(numel))
    [row] = written(lambda out: out.tensors.add(data, dtype=dtype, numel=numel), keep_values=False)["tensors"]
    values = kind.to_float64(kind.unpack(data, numel))
    finite, elements = values[np.isfinite(values)], values.reshape(numel, -1)
    nan = np.isnan(elements).any(axis=1)
    assert (row["min_value"], row["max_value"]) == (finite.min(), finite.max())
    assert row["l2_norm"] == pytest.approx(math.hypot(*finite), rel=1e-13)
    assert row["mean_value"] == pytest.approx(math.fsum(finite / len(finite)), abs=abs(finite).max() * 1e-15)
    assert (row["nan_count"], row["first_nan_idx"]) == (nan.sum(), nan.argmax() if nan.any() else None)
    assert row["inf_count"] == (np.isinf(elements).any(axis=1) & ~nan).sum()
    assert row["zero_count"] == (elements == 0).all(axis=1).sum()
    assert not row["has_values"]


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64", "int64", "complex64", "int4", None])
def test_rows_do_not_depend_on_how_tensors_arrive(dtype):
    kind, random = DTYPES.get(dtype, DTYPES["uint8"]), np.random.default_rng(1)
    numels = np.array([0, 1, 33, 33, 5, 1024, 1500, 1500, 66000, 33])
    tensors = [kind.pack(random.uniform(-7, 7, numel).astype(kind.numpy)).tobytes() for numel in numels]
    tensors[3] = b"\xff" * len(tensors[3])
    offsets = 3 + np.cumsum([0, *map(len, tensors)])[:-1]

    def singly(wrap):
        def fill(out):
            for data, numel, offset in zip(tensors, numels, offsets, strict=True):
                out.tensors.add(wrap(data), dtype=dtype, numel=dtype and int(numel), byte_offset=offset, role="input")
                out.tensors.flush()

        return written(fill)

    together = written(
        lambda out: out.tensors.add_many(
            b"".join([b"pad", *tensors]), offsets, numels, dtype=dtype, byte_offset=offsets, role=pa.scalar("input")
        )
    )
    assert together == singly(bytes) == singly(lambda data: iter([data[:3], b"", data[3:]]))


def test_a_streamed_tensor_equals_one_given_whole():
    values = np.random.default_rng(2).normal(size=1_100_001).astype(np.float32)
    values[1_050_000] = -np.inf
    data = values.tobytes()
    whole = written(lambda out: out.tensors.add(data + b"surplus", dtype="float32", numel=values.size))
    pieces = (data[at : at + 999_999] for at in range(0, len(data), 999_999))
    assert whole == written(lambda out: out.tensors.add(pieces, dtype="float32", numel=values.size))
    [row] = whole["tensors"]
    assert (row["digest"], row["first_inf_idx"], row["neg_inf_count"]) == (xxh3_128_hexdigest(data), 1_050_000, 1)
    words = np.concatenate([chunk["words"] for chunk in whole["tensor_values"]])
    assert words.tobytes() == data + bytes(4)


@pytest.mark.parametrize("scale", [1e308, 1e-310])
def test_extreme_doubles_stay_in_range(scale):
    row = row_of(np.array([1.0, 1.0, 0.0, 1.0]) * scale)
    assert row["l2_norm"] == pytest.approx(math.sqrt(3) * scale, rel=1e-12, abs=0)
    assert row["mean_value"] == float(Fraction(scale) * 3 / 4)


def test_no_finite_value_gives_no_figures():
    row = row_of(np.array([np.nan, np.inf], np.float16))
    assert [row[name] for name in ("min_value", "max_value", "mean_value", "l2_norm")] == [None] * 4
    assert (row["nan_count"], row["inf_count"], row["neg_inf_count"], row["first_inf_idx"]) == (1, 1, 0, 1)


def test_spare_bits_stay_out_of_the_digest():
    def digest(data):
        return written(lambda out: out.tensors.add(data, dtype="int4", numel=3))["tensors"][0]["digest"]

    assert digest(b"\x21\xf3") == digest(b"\x21\x03") == xxh3_128_hexdigest(b"\x21\x03")


@pytest.mark.parametrize("swap", [(0, 1), (5, 1029), (7, 65543)])
def test_position_sums_show_two_values_swapped(swap):
    values = np.zeros(70000, np.float16)
    values[swap[0]] = 1
    before = row_of(values)
    values[list(swap)] = 0, 1
    after = row_of(values)
    assert before["l2_norm"] == after["l2_norm"]
    assert 0.2 < math.dist(before["position_sums"], after["position_sums"]) / 2 / math.sqrt(2) < 2


def test_values_are_stored_in_order_of_id():
    def fill(out):
        for file_no in range(2):
            out.begin(file_no)
            out.tensors.add(b"\1\0", dtype="int16", numel=1)
            out.tensors.add_many(b"abcdef", [0, 2], [2, 3], dtype="uint8")
            out.tensors.add(None, dtype="float32", numel=4, max_value=2.0)
            out.tensors.add(b"xyz", dtype="string", numel=None)

    tables = written(fill, [("run", "", "f"), ("run", "", "g")])
    ids = [chunk["tensor_id"] for chunk in tables["tensor_values"]]
    assert ids == sorted(row["tensor_id"] for row in tables["tensors"] if row["has_values"])
    assert len(set(ids)) == 8
