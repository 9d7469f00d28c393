"""Messages, rendered one at a time and as columns."""

import ctypes
import ctypes.util
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.kernel import codes, column, from_fifo, from_legacy, messages
from synth.kernel import Double, Print, tlv

CASES = [
    ("%d %i %u", (-2, 7, 2**64 - 1), "-2 7 18446744073709551615"),
    ("%lld %lu %lx %llX", (-(2**63), 5, 255, 255), "-9223372036854775808 5 ff FF"),
    ("%x %x", (-1, 0), "ffffffffffffffff 0"),
    ("%dms %dx%d 100%%d", (5, 2, 3), "5ms 2x3 100%d"),
    ("值=%d", (5,), "值=5"),
    ("[%5d] [%-5d] [%05d] [%+d] [%#x] [%.3d]", (42, 42, -42, 1, 255, 7), "[   42] [42   ] [-0042] [+1] [0xff] [007]"),
    ("%f %.2f %F %8.3f", (0.1, -2.675, float("inf"), 1.5), "0.100000 -2.67 INF    1.500"),
    ("%f %f %f %f", (float("nan"), -0.0, 1e20, 1e-9), "nan -0.000000 100000002004087734272.000000 0.000000"),
    (
        "%f %lf %lf %e %g",
        (Double(0.1), Double(-2.5), 1.5, 1500.0, 0.25),
        "0.100000 -2.500000 1.500000 1.500000e+03 0.25",
    ),
    ("%c%c %p %p", (104, 105, 0x12C0, 0), "hi 0x12c0 0x0"),
    ("%s|%6s|%-4s|%.2s|%s", ("ab", "值", "x", "long", ""), "ab|   值|x   |lo|"),
    ("%*d|%.*f", (4, 7, 1, 2.25), "   7|2.2"),
    ("%s", ("y" * 700,), "y" * 700),
    ("surplus", (1, 2), "surplus"),
    ("", (), ""),
    (b"\xff%d", (1,), "\ufffd1"),
]


@pytest.mark.parametrize(("text", "arguments", "expected"), CASES, ids=range(len(CASES)))
def test_a_format_renders_as_c_would(text, arguments, expected):
    record = Print(text, *arguments)
    for tables, count in ((from_legacy([record]), 1), (from_fifo([record] * 30), 30)):
        assert messages(tables) == [expected] * count
        assert not tables["problems"]


@pytest.mark.parametrize(
    ("text", "expected"), [("%d%", "1%"), ("%d and %d", "1 and %d"), ("%y %d", "%y 1"), ("%99999d", "%99999d")]
)
def test_a_bad_format_spoils_only_its_own_specifier(text, expected):
    tables = from_fifo([Print(text, 1), Print("next")])
    assert (messages(tables), codes(tables)) == ([expected, "next"], ["print_format"])


@pytest.mark.parametrize("count", [1, 30])
def test_a_string_that_points_outside_its_record(count):
    tables = from_fifo([Print("<%s>", 1 << 63)] * count)
    assert (messages(tables), set(codes(tables))) == (["<>"] * count, {"print_format"})


def test_a_print_with_no_format_is_reported():
    tables = from_fifo([tlv(1, struct.pack("<8xQ8x", 4096)), Print("next")])
    assert (messages(tables), codes(tables)) == (["next"], ["malformed"])


def test_slots_written_out_byte_by_byte():
    value = struct.pack("<QqQ", 24, -7, 16) + b"%d? %s\n\0" + b"ok\0junk!"
    assert messages(from_legacy([tlv(1, value)])) == ["-7? ok\n"]


def test_mixed_formats_keep_the_order_of_the_file():
    records = [Print(("a%d", "b%d", "c%d %d")[n % 3], *[n] * (1 + (n % 3 == 2)), block=n) for n in range(900)]
    tables = from_fifo(records, ring_bytes=1 << 20)
    assert [row["message"] for row in tables["prints"]] == [record.text % record.arguments for record in records]
    assert column(tables["prints"], "block_idx") == list(range(900))


@given(
    st.sampled_from(["", "-", "+", "0", "#", " ", "+0", "-#"]),
    st.sampled_from(["", "1", "12"]),
    st.sampled_from(["", ".", ".0", ".3", ".12", ".20"]),
    st.sampled_from("diuoxXfeg"),
    st.lists(
        st.tuples(st.integers(-(2**63), 2**63 - 1), st.floats(width=32, allow_nan=False)), min_size=30, max_size=30
    ),
)
def test_rendering_agrees_with_the_c_library(flags, width, precision, kind, pairs):
    is_float = kind in "feg"
    text = f"%{flags}{width}{precision}{'' if is_float else 'll'}{kind}"
    libc, buffer, expected = ctypes.CDLL(ctypes.util.find_library("c")), ctypes.create_string_buffer(128), []
    libc.snprintf.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p]
    for whole, real in pairs:
        libc.snprintf(buffer, 128, text.encode(), ctypes.c_double(real) if is_float else ctypes.c_longlong(whole))
        expected.append(buffer.value.decode())
    assert messages(from_fifo([Print(text, pair[is_float]) for pair in pairs])) == expected
