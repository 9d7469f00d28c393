import json
import re
import struct
from datetime import UTC, datetime

import numpy as np
import pytest
from xxhash import xxh3_128_hexdigest

from kdump_etl.decoders.support.ge_codes import FORMATS, GE_DTYPES, HEADER_DTYPES
from kdump_etl.tensors.dtypes import DTYPES
from support.dumps import NAME, codes, counting, decoded, documented_bytes, pick, values
from synth.nano import nano_dump
from synth.operator import NIGHT, Tensor, data_dump, message, tensor, tiled

A, B, C = counting(2, 3), counting(4, dtype=np.int64), counting(5, dtype=np.float16)


def container(header, payload=b""):
    header = message((1, "2.0")) + header
    return struct.pack("<Q", len(header)) + header + payload


def test_the_documented_dump(shared):
    data = documented_bytes(shared / "formats/operator-dump.md", "A complete 61-byte dump")
    tables = decoded(data, "anything")
    assert (len(data), tables["kind"], codes(tables)) == (61, "operator_dump", [])
    assert pick(tables["tensors"], "op_name", "role", "dtype", "format", "shape", "byte_offset", "dumped_at") == [
        ("Default/Add-op0", "output", "float16", "ND", [2], 57, datetime(2021, 10, 13, 20, 12, 14, 514051, UTC))
    ]
    assert values(tables).tolist() == [65504, 65504]


def test_the_codes_and_widths_are_the_documented_ones(shared):
    text = (shared / "formats/operator-dump.md").read_text(encoding="utf-8")
    rows = re.findall(r"\| (\w+) \| (\d+) \| (\d+) \| (\d+|\?) (?=\|)", text)
    assert {int(code): name for name, code, _, _ in rows} == HEADER_DTYPES
    assert {int(code): name for name, _, code, _ in rows} == GE_DTYPES
    assert all(DTYPES[name].bits == int(bits) for name, _, _, bits in rows if bits != "?")
    formats = re.findall(r"(?<!\.)\b(\d+) ([A-Z]\w+)", text.partition("Formats, one numbering")[2].partition("##")[0])
    assert len(formats) == 48
    assert all(FORMATS[int(code)] == name for code, name in formats)


@pytest.mark.parametrize("inline", [False, True])
def test_each_entry_gets_a_row_and_its_own_bytes(inline):
    output = tensor(C, original_op=("before/fusion", 2))
    more = {"buffers": [b"l1"], "workspaces": [b"one", b"two!"], "attributes": {"axis": "1"}, "inline": inline}
    data = data_dump("layer/add", [A, B], [output], **more)
    tables = decoded(data)
    payloads = [A.tobytes(), B.tobytes(), C.tobytes(), b"l1", b"one", b"two!"]
    assert pick(tables["tensors"], "role", "slot") == [
        *(("input", 0), ("input", 1), ("output", 0)),
        *(("buffer", 0), ("workspace", 0), ("workspace", 1)),
    ]
    assert [values(tables, index).tobytes() for index in range(6)] == payloads
    assert [data[at : at + size] for at, size in pick(tables["tensors"], "byte_offset", "size_bytes")] == payloads
    assert pick(tables["tensors"], "original_op_name", "original_slot")[2] == ("before/fusion", 2)
    assert set(pick(tables["tensors"], "origin", "op_type", "op_name", "task_id", "stream_id", "dumped_at")) == {
        ("operator_dump", "Add", "layer/add", 7, 2, NIGHT)
    }
    assert pick(tables["operators"], "record", "op_name", "task_id") == [("dump_header", "layer/add", 7)]
    assert json.loads(tables["operators"][0]["attributes"]) == {"axis": "1"}
    assert not codes(tables)


@pytest.mark.parametrize("encode", [lambda items: data_dump("op", items), nano_dump])
def test_every_type_with_a_width(encode):
    names = [name for name in HEADER_DTYPES.values() if name in DTYPES]
    payloads = [bytes([0, 1] * 64)[: DTYPES[name].bits] for name in names]
    tables = decoded(encode([Tensor(data, name, (2, 4)) for name, data in zip(names, payloads, strict=True)]))
    assert len(names) == 37
    assert pick(tables["tensors"], "dtype", "numel", "digest") == [
        (name, 8, xxh3_128_hexdigest(data)) for name, data in zip(names, payloads, strict=True)
    ]


def test_a_type_with_no_width_or_an_unknown_code_keeps_its_bytes():
    entries = [message((1, code), (2, fmt), (5, 3)) for code, fmt in ((13, 2), (99, 77))]
    tables = decoded(container(message(*((4, entry) for entry in entries)), b"abcdef"))
    assert pick(tables["tensors"], "dtype", "dtype_code", "format", "format_code") == [
        ("string", 13, "ND", 2),
        (None, 99, None, 77),
    ]
    assert (values(tables, 0).tobytes(), values(tables, 1).tobytes()) == (b"abc", b"def")
    assert codes(tables) == ["unknown_dtype"]


def test_the_wire_format_as_other_writers_may_use_it():
    unpacked_shape = message((1, 2), (1, 3))
    unknown = message((40, b"later")) + b"\xa9\x02" + bytes(8) + b"\xad\x02" + bytes(4)
    entry = message((1, 1), (3, unpacked_shape), (5, 24)) + unknown
    tables = decoded(container(message((4, entry), (6, b"caf\xe9")) + unknown, A.tobytes()))
    assert pick(tables["tensors"], "shape", "format", "op_name") == [([2, 3], "NCHW", "caf\ufffd")]


def test_elements_beyond_the_shape_are_ignored():
    tables = decoded(data_dump("op", [tensor(A, data=A.tobytes() + b"\xff" * 8), B]))
    assert (values(tables, 0).tolist(), values(tables, 1).tolist()) == (A.tolist(), B.tolist())
    assert not codes(tables)


@pytest.mark.parametrize("shape", [None, b""])
def test_a_missing_or_empty_shape_is_a_scalar(shape):
    tables = decoded(container(message((4, message((1, 1), (3, shape), (5, 32)))), np.float32(2.5).tobytes() * 8))
    assert pick(tables["tensors"], "shape", "numel", "max_value") == [([], 1, 2.5)]


def test_a_payload_that_does_not_fill_its_shape_gives_what_it_has():
    tables = decoded(data_dump("op", [tensor(A, shape=(1 << 40, 1 << 40)), tensor(A, shape=(-1, 3))]))
    assert pick(tables["tensors"], "shape", "numel", "max_value") == [([1 << 40] * 2, 6, 105), ([-1, 3], 6, 105)]
    assert codes(tables) == ["shape_unfilled"] * 2


def test_a_null_address_has_no_payload_if_that_explains_the_shortfall():
    absent = tensor(B, data=b"", size=32, address=0)
    tables = decoded(data_dump("op", [A, absent], [C], workspaces=[b"ws"]))
    assert pick(tables["tensors"], "role", "has_values", "max_value") == [
        *(("input", True, 105), ("input", False, None)),
        *(("output", True, 104), ("workspace", True, None)),
    ]
    assert codes(tables) == ["payload_not_written"]


def test_a_shortfall_is_a_cut_where_no_entry_has_an_address():
    data = data_dump("op", [tensor(A, address=0)], workspaces=[bytes(24)])
    tables = decoded(data[:-24])
    assert (pick(tables["tensors"], "role", "max_value"), codes(tables)) == ([("input", 105)], ["truncated"])


@pytest.mark.parametrize("length", [1000, 1 << 40, (1 << 64) - 1])
@pytest.mark.parametrize("data", [data_dump("op", [A]), nano_dump([A])], ids=["protobuf", "nano"])
def test_a_header_that_claims_more_than_the_file(data, length):
    tables = decoded(struct.pack("<Q", length) + data[8:])
    assert (tables["kind"], tables["tensors"], codes(tables)) == ("operator_dump", [], ["truncated"])


def test_a_payload_that_claims_more_than_the_file():
    tables = decoded(data_dump("op", [A], [tensor(B, size=1 << 62, shape=(1 << 59,))]))
    assert (pick(tables["tensors"], "role"), codes(tables)) == (["input"], ["truncated"])


def test_a_file_cut_before_its_signature_is_known_by_its_name():
    assert codes(decoded(data_dump("op", [A])[:10], NAME)) == ["truncated"]
    assert decoded(b"libm.so.1", "libm.so.1.2")["kind"] is None


def test_a_nano_dump():
    image = counting(1, 5, 5, 5)
    data = nano_dump([A], [tensor(tiled(image, "NC1HWC0", order="NHWC"), original_op=("conv", 1))])
    tables = decoded(data, "20260101020000/0/tiny/1/0/Conv2D.conv_relu.41.0.1767232800000000")
    assert pick(tables["tensors"], "origin", "model_name", "op_name", "task_id", "dtype", "dtype_code", "role") == [
        ("nano_dump", "tiny", "conv_relu", 41, "float32", 0, role) for role in ("input", "output")
    ]
    assert pick(tables["tensors"], "original_op_name", "original_slot") == [(None, None), ("conv", 1)]
    assert np.array_equal(values(tables, 1), image)
    assert pick(decoded(nano_dump(outputs=[B]))["tensors"], "role", "dtype") == [("output", "int64")]


def test_the_old_variant_needs_no_version():
    data = data_dump("op", [A], [B], inline=True).removeprefix(message((1, "1.0")))
    assert pick(decoded(data, "x")["tensors"], "max_value") == [105, 103]


def test_a_cut_file_of_the_old_variant_gives_its_whole_tensors():
    tables = decoded(data_dump("", [A], [B], inline=True)[:-20])
    assert (pick(tables["tensors"], "role", "op_name"), codes(tables)) == ([("output", "layer_add")], ["truncated"])


@pytest.mark.parametrize(
    "data",
    [
        b'"quoted" text\n' * 9,
        b"\n\x031.0 is the version\n",
        b"12345678ZZZZ and more text",
        b"1234ZZZZ and more text",
        message((1, message((1, "node"), (2, "Const"))), (4, message((1, 27)))),  # A TensorFlow graph.
        message((2, 1), (3, message((1, 1), (5, b"abc"))), (4, message((1, 2)))),
        *(bytes([first]) + np.random.default_rng(first).bytes(5000) for first in b"\x0a\x10\x1a\x22"),
    ],
    ids=range(10),
)
def test_other_files_are_not_taken_for_dumps(data):
    assert decoded(data, "file")["kind"] not in ("operator_dump", "model_dbg")
