"""Files that the vendor's reader (mindstudio-probe 26.2.0) refuses or gets wrong."""

import json
import struct

import numpy as np
import pytest

from kdump_etl.tensors.dtypes import DTYPES
from support.dumps import codes, counting, decoded, pick, values
from synth.operator import Tensor, data_dump, exception_dump, tensor, tiled

A, B = counting(2, 3), counting(4, dtype=np.int16)


def meaning(dtype, data):
    tables = decoded(data_dump("op", [Tensor(data, dtype, (len(data),))]))
    return DTYPES[dtype].to_float64(values(tables)), tables["tensors"][0]


def test_a_header_is_read_with_no_library_of_cann():
    assert pick(decoded(data_dump("op", [A]))["tensors"], "op_name", "mean_value") == [("op", 102.5)]


def test_a_file_cut_by_three_bytes_gives_its_whole_tensors():
    data = data_dump("op", [A], [B])
    tables = decoded(data[:-3])
    assert (len(tables["tensors"]), values(tables).tolist()) == (1, A.tolist())
    assert pick(tables["problems"], "code", "severity", "byte_offset") == [("truncated", "error", len(data) - 8)]


def test_surplus_bytes_are_reported():
    tables = decoded(data_dump("op", [A]) + b"more")
    assert (values(tables).tolist(), codes(tables)) == (A.tolist(), ["surplus_bytes"])


def test_int4_and_an_attribute_that_is_not_json():
    tables = decoded(data_dump("op", [Tensor(b"\x7f\x08", "int4", (3,)), A], attributes={"mode": "{fast"}))
    assert (values(tables, 0).tolist(), values(tables, 1).tolist()) == ([-1, 7, -8], A.tolist())
    assert json.loads(tables["operators"][0]["attributes"]) == {"mode": "{fast"}


def test_the_old_variant_is_still_read():
    assert values(decoded(data_dump("op", outputs=[A], inline=True))).tolist() == A.tolist()


def test_an_untyped_tensor_keeps_its_shape_and_gets_no_type():
    tables = decoded(exception_dump([A]), "exception_info.1.2.20260521225645965")
    assert pick(tables["tensors"], "dtype", "shape", "size_bytes", "max_value") == [(None, [2, 3], 24, None)]
    assert values(tables).tobytes() == A.tobytes()


def test_nan_and_negative_infinity_in_small_floats():
    assert pick([meaning("float8_e4m3fn", b"\x7f\x7e")[1]], "nan_count", "max_value") == [(1, 448)]
    assert meaning("float8_e5m2", b"\xfc\x7c")[0].tolist() == [-np.inf, np.inf]
    assert meaning("hifloat8", b"\xef\x6f")[0].tolist() == [-np.inf, np.inf]


def test_every_hifloat8_code():
    numbers, row = meaning("hifloat8", bytes(range(256)))
    exponents = [(exponent, 3 if abs(exponent) < 4 else 2 if abs(exponent) < 8 else 1) for exponent in range(-15, 16)]
    normal = [2.0**exponent * (1 + m / 2**bits) for exponent, bits in exponents for m in range(2**bits)]
    assert sorted(numbers[:128]) == [0, *(2.0 ** np.arange(-22, -15)), *normal[:-1], np.inf]
    assert np.array_equal(numbers[129:], -numbers[1:128])
    assert (numbers[0x08], row["nan_count"], row["max_value"]) == (1, 1, 32768)


@pytest.mark.parametrize(
    ("shape", "layout", "more"),
    [
        ((16, 3, 3, 2), "FRACTAL_Z", {"groups": 4}),
        ((32, 1, 3, 3), "FRACTAL_Z", {"groups": 32}),
        ((19, 35), "FRACTAL_NZ", {"c0": 32}),
        ((2, 3, 19, 35), "FRACTAL_NZ", {}),
    ],
)
def test_layouts(shape, layout, more):
    original = counting(*shape)
    assert np.array_equal(values(decoded(data_dump("op", [tiled(original, layout, **more)]))), original)


def test_an_empty_tensor_keeps_its_type():
    tables = decoded(data_dump("op", [np.empty((0, 3), np.int8)]))
    assert (pick(tables["tensors"], "dtype", "shape", "numel"), codes(tables)) == ([("int8", [0, 3], 0)], [])


def test_a_shape_with_size_zero_keeps_its_row_and_takes_no_bytes():
    tables = decoded(data_dump("op", [tensor(A, data=b""), B]))
    assert pick(tables["tensors"], "shape", "numel", "max_value") == [([2, 3], 0, None), ([4], 4, 103)]
    assert pick(tables["problems"], "code", "severity") == [("payload_not_written", "info")]


def test_the_files_of_its_own_writer_are_explained():
    header = json.dumps({"version": "2.0", "dump_time": 1767232800000, "output": [{"size": 0}]}).encode()
    (problem,) = decoded(struct.pack("<Q", len(header)) + header + A.tobytes())["problems"]
    assert "the header is JSON" in problem["message"]
    older = decoded(data_dump("op", outputs=[tensor(A, size=0, format="RESERVED")]))
    assert codes(older) == ["surplus_bytes", "payload_not_written"]
