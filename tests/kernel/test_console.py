"""A kernel's records as text, on a console and in a host log."""

import itertools
from collections import defaultdict

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xxhash import xxh3_128_hexdigest

from kdump_etl.decoders.formats.kernel_text.reader import Reader
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.rows import Provenance
from kdump_etl.options import DecodeOptions
from support.kernel import codes, column, from_fifo, messages, picked
from support.rows import decode_bytes
from synth.kernel import Print, Stamp, Tensor, console_text, dump_head

ASSERTION = "[ASSERT] /src/pick.h:12: Assertion `(i < n)' index 9\n"
LONG = np.arange(-40, 60, dtype=np.float32) / 4
CUBE = np.arange(24, dtype=np.int64).reshape(2, 3, 4) - 2**62
RECORDS = [
    Print("[AIV Block 3/8] tile %d\n", 5),
    Tensor(LONG, 1, block=3),
    Stamp(0x30, 1500, entry=1000),
    Tensor(CUBE, 2, block=3, position="GM"),
    Print("[AIV Block 3/8] " + ASSERTION),
]


def decode(text):
    return decode_bytes(text.encode(), "console.log")


def digests(*arrays):
    return [xxh3_128_hexdigest(array.tobytes()) for array in arrays]


def assert_holds_records(tables):
    assert column(tables["tensors"], "digest") == digests(LONG, CUBE)
    assert column(tables["tensors"], "shape") == [None, [2, 3, 4]]
    assert messages(tables) == ["[AIV Block 3/8] tile 5\n", "[AIV Block 3/8] " + ASSERTION]
    assert [picked(row, "core_type block_idx is_assert") for row in tables["prints"]] == [
        ("aiv", 3, False),
        ("aiv", 3, True),
    ]
    [stamp] = tables["timestamps"]
    assert picked(stamp, "name cycle entry_cycle block_idx") == ("TIME_STAMP_TPIPE", 1500, 1000, None)
    assert not tables["problems"]


@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "[rank3]: ",
        "2026-03-01T02:00:{n:02d}.1234567Z ",
        "2026-03-01 02:00:{n:02d},123 - suite - INFO - ",
        "E       ",
        "\x1b[36m(Worker_TP1 pid=88)\x1b[0m ",
        "[1,0]<stdout>:",
        "7: ",
        "job-1  | ",
        "[{n}.25] ",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_records_behind_any_prefix(prefix, line_end):
    lines = console_text(RECORDS).splitlines()
    assert_holds_records(decode("".join(prefix.format(n=n) + line.rstrip() + line_end for n, line in enumerate(lines))))


def test_other_output_between_a_tensors_lines():
    assert_holds_records(decode(console_text(RECORDS).replace("\n", "\nloss: 0.5\nsizes are [1, 2]\n\n")))


def test_lines_that_were_joined_into_one_string():
    assert_holds_records(decode(console_text(RECORDS).replace("\n", "\\n")))


def test_interleaved_workers_keep_their_own_values():
    outputs = [
        [f"[rank{rank}]: {line}\n" for line in console_text([Tensor(LONG + rank, 1)]).splitlines()] for rank in (0, 1)
    ]
    tables = decode("".join(itertools.chain(*zip(*outputs, strict=True))))
    assert (column(tables["tensors"], "digest"), column(tables["tensors"], "rank")) == (digests(LONG, LONG + 1), [0, 1])


@pytest.mark.parametrize(
    "dtype", ["float16", "uint64", "int8", "bool", ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2]
)
def test_a_console_tensor_equals_its_binary_twin(dtype):
    record = Tensor(np.array([0, 1, 2, 96]).astype(dtype), 3, block=1, shape=(4,))
    names = "dtype dtype_code shape numel digest desc_id core_type block_idx address position"
    assert picked(decode(console_text([record]))["tensors"][0], names) == picked(
        from_fifo([record])["tensors"][0], names
    )


@pytest.mark.parametrize("dtype", ["float32", "hifloat8", "float8_e5m2"])
def test_values_that_are_not_finite(dtype):
    tables = decode(f"DumpTensor: desc=1, addr=0, data_type={dtype}, position=UB\n[nan, -nan, inf, -inf, -0.500000]\n")
    assert picked(tables["tensors"][0], "numel nan_count inf_count min_value") == (5, 2, 2, -0.5)


@pytest.mark.parametrize(("shape", "numel"), [((2, 4), 6), ((3, 3), 6), ((2, 2), 4)])
def test_a_shape_that_disagrees_with_the_count(shape, numel):
    tables = decode(console_text([Tensor(np.arange(6, dtype=np.int32), shape=shape)]))
    assert picked(tables["tensors"][0], "shape numel max_value") == (list(shape), numel, numel - 1)
    assert codes(tables) == ["shape_mismatch"]


def test_a_dump_head_gives_its_block_to_what_follows():
    body = console_text([Tensor(LONG), Stamp(7, 99), Print(ASSERTION)], fifo=False)
    tables = decode(dump_head(4, core_type="aic", op_type="Mm") + body + dump_head(5) + body)
    for table in ("kernel_blocks", "tensors", "timestamps", "prints"):
        assert [picked(row, "core_type block_idx") for row in tables[table]] == [("aic", 4), ("aiv", 5)]
    assert column(tables["timestamps"], "header_at") == column(tables["kernel_blocks"], "line_no")
    assert picked(tables["kernel_blocks"][0], "op_type block_dim overflowed") == ("Mm", 8, False)


def test_an_overflow_notice_belongs_to_the_next_head():
    notice = "opType=Mm, Remain block space is not enough, printing information may be incomplete!\n"
    tables = decode(notice + dump_head(0).replace("rsv=0", "rsv=7") + dump_head(1))
    assert [picked(row, "op_type overflowed") for row in tables["kernel_blocks"]] == [("Mm", True), (None, False)]
    assert codes(tables) == ["dump_overflow"]


def test_prints_with_no_line_end_share_a_line():
    tables = decode("[AIV Block 0/2] a[AIV Block 1/2] b" + console_text([Tensor(LONG)]))
    assert (messages(tables), len(tables["tensors"])) == (["[AIV Block 0/2] a", "[AIV Block 1/2] b"], 1)


def test_cut_values_keep_those_that_are_whole():
    text = console_text([Tensor(LONG)])
    tables = decode(text[: text.index("-1.250000") + 4])
    assert (column(tables["tensors"], "digest"), codes(tables)) == (digests(LONG[:35]), ["truncated"])


def test_a_lost_line_of_values_leaves_none():
    lines = console_text([Tensor(LONG)]).splitlines(keepends=True)
    tables = decode("".join(lines[:2] + lines[3:]))
    assert (picked(tables["tensors"][0], "numel digest"), codes(tables)) == ((100, None), ["malformed"])


def test_a_cut_timestamp_keeps_no_half_number():
    tables = decode("descId is 7, rsv is 0, timeStamp is 1234, pcPtr is 20")
    assert (picked(tables["timestamps"][0], "cycle pc"), codes(tables)) == ((1234, None), ["malformed"])


def test_a_large_tensor_is_printed_in_part():
    head = "[AIV Block 0] DumpTensor: desc=1, addr=0x0, data_type=int32, position=GM, dump_size=65536\n"
    tables = decode(head + "1,2,3,...\nWarning: the tensor data is too large. Only the first 32768 bytes are printed\n")
    assert (picked(tables["tensors"][0], "numel max_value"), codes(tables)) == ((3, 3), ["printed_in_part"])


def test_text_that_only_mentions_these_words_gives_no_rows():
    tables = decode("[ASSERT] expected 3\nerror: no member named DumpTensor\n")
    assert not tables["prints"] + tables["tensors"]


def logged_records():
    head, *lines = console_text([Tensor(LONG, 1)], fifo=False).splitlines()
    yield from (f"[printf.cc:9]7 Print: {head}.", *(f"DumpTensor: {line}" for line in lines))
    head, values = console_text([Tensor(CUBE, 2)], fifo=False).split("\n", 1)
    yield f"{head}."
    yield from (f"DumpTensor (Part{at // 50 + 1}):{values[at : at + 50]}" for at in range(0, len(values), 50))
    yield from ("PrintInfo: " + "x" * 256, "PrintInfo: y", f"[tid:7] {ASSERTION.strip()}")


def test_a_host_log_has_the_same_records_in_pieces():
    tables = defaultdict(list)
    out = Output(
        lambda table, rows: tables[table.name].extend(rows.to_pylist()), [Provenance(*"rcspf")], DecodeOptions()
    )
    reader = Reader(out)
    for line_no, message in enumerate(logged_records()):
        reader.logged(line_no, "7", message)
    reader.close()
    out.close()
    assert column(tables["tensors"], "digest") == digests(LONG, CUBE)
    assert column(tables["tensors"], "shape") == [None, [2, 3, 4]]
    assert (messages(tables), codes(tables)) == (["x" * 256 + "y\n", ASSERTION], [])


def test_a_console_that_also_holds_the_log_gives_each_record_once():
    header = "[INFO] RUNTIME(7,python3):2026-03-01-02:00:00.000.001 "
    tables = decode(console_text(RECORDS) + "".join(f"{header}{message}\n" for message in logged_records()))
    assert_holds_records(tables)


def test_the_shared_consoles(shared):
    tensors = decode_bytes((shared / "cases/console/dumptensor_no_fault.log").read_bytes())["tensors"]
    assert [picked(row, "core_type block_idx zero_count nan_count inf_count") for row in tensors] == [
        ("aic", 0, 4, 0, 0),
        ("aic", 1, 4, 0, 0),
        ("aiv", 0, 0, 0, 0),
        ("aiv", 1, 0, 1, 1),
    ]
    prints = decode_bytes((shared / "cases/console/actions_pytest_assert_910b.log").read_bytes())["prints"]
    assert [picked(row, "block_idx is_assert line_no") for row in prints] == [(6, True, 6), (7, True, 8)]


SAMPLE = dump_head(1) + console_text([*RECORDS, Tensor(np.arange(5, dtype=np.int8), shape=(2, 3))])
SCRAPS = st.sampled_from(["", "[", "]", ",", "\n", "-", "9" * 30, "nan", "[rank1]: ", "值", "shape is [], "])


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.sampled_from([0, 1, 5, 40, 9999]), SCRAPS), max_size=5))
def test_damaged_text_never_gives_more_values_than_it_holds(edits):
    text = SAMPLE
    for at, removed, inserted in edits:
        text = text[:at] + inserted + text[at + removed :]
    assert sum(row["numel"] for row in decode(text)["tensors"] if row["has_values"]) <= len(text)
