"""The quick ways through a long console give what the plain ways give."""

import random
from collections import Counter

import pytest

from benchmarks.inputs_consoles import MIXES, console
from kdump_etl.decoders.console_text import cleaning, colours, sifting
from kdump_etl.decoders.console_text.patterns import Patterns
from kdump_etl.decoders.formats.console import choosing
from kdump_etl.decoders.formats.job_console.pytest import reader
from kdump_etl.decoders.support import text
from kdump_etl.decoders.support.base import Source
from support.logs import AT, cells
from support.rows import decode_bytes
from synth.logs import Fault, HostLog


def unordered(tables):
    return {name: Counter(map(repr, rows)) for name, rows in tables.items() if name != "kind" and rows}


def assert_sieve_changes_nothing(monkeypatch, data, block_bytes, **options):
    with monkeypatch.context() as patch:
        patch.setattr(choosing, "SIEVE_MIN_BYTES", len(data) + 1)
        whole = decode_bytes(data, "console.log", **options)
        patch.setattr(choosing, "SIEVE_MIN_BYTES", 0)
        patch.setattr(sifting, "BLOCK_BYTES", block_bytes)
        assert unordered(decode_bytes(data, "console.log", **options)) == unordered(whole)
    return whole


def scraps(rng, choices, most):
    return [rng.choice(choices) for _ in range(rng.randrange(most))]


@pytest.mark.parametrize("mix", MIXES)
def test_a_sifted_console_gives_the_rows_of_one_read_whole(monkeypatch, mix):
    tables = assert_sieve_changes_nothing(monkeypatch, console(mix, 150_000, 3), 25_000)
    assert cells(tables["aic_errors"], "core_id") == [0, 1, 2, 3] and tables["console_ends"] and tables["run_facts"]


def test_the_sieve_loses_no_line_of_a_real_failure(monkeypatch, shared):
    quiet = b"step 1\n" * 50
    paths = [*(shared / "cases/failures").glob("*.log"), *(shared / "cases/console").glob("*.log")]
    assert len(paths) > 50
    for path in paths:
        assert_sieve_changes_nothing(monkeypatch, quiet + path.read_bytes() + quiet, 1 << 20)


@pytest.mark.parametrize("options", [{}, {"log_level": "debug"}, {"kept_patterns": ("step 17$",)}])
def test_canns_log_in_a_console_gives_the_same_rows_in_bulk(monkeypatch, options):
    log = HostLog(5, AT).noise(60).alloc(0x1000, 8).launch("k", 1, 2).noise(3, "WARNING").free(0x1000)
    steps = "".join(f"step {number}\n" for number in range(100))
    data = (steps + log.fault(Fault("k")).noise(40).text() + steps).encode()
    assert assert_sieve_changes_nothing(monkeypatch, data, 3000, **options)["aic_errors"]


def test_colours_are_removed_in_bulk_as_one_by_one(monkeypatch):
    monkeypatch.setattr(colours, "_FEWEST_BYTES", 0)
    rng = random.Random(0)
    parts = ["\x1b", "\x1b[", "[", "1", ";", "?", "m", "K", "\n", "é", "\x1b[0m", "\x1b[1;36m"]
    for _ in range(500):
        written = "".join(scraps(rng, parts + rng.choice([[], [], ["^[", "\u241b", "1" * 50]]), 30))
        assert colours.uncoloured(written.encode()).decode() == text.without_colours(written)


def test_every_line_that_cleaning_changes_is_found():
    rng, unclean = random.Random(0), Patterns([cleaning.UNCLEAN])
    parts = [
        "<",
        "br>",
        "/p>",
        "&",
        "amp;",
        "#",
        "012",
        "x1B[0m",
        "*",
        "^",
        "M",
        "\\",
        "n",
        "█",
        "│",
        "，",
        "\xa0",
        " ",
    ]
    for _ in range(3000):
        line = "".join(scraps(rng, parts, 6))
        assert cleaning.clean(line) == line or unclean.lines_in(line.encode()), line
    assert all(cleaning.clean(chr(code)) == chr(code) for code in range(0x2580, 0x25C0))


def test_the_short_way_to_a_pytest_result_agrees_with_the_long_way(monkeypatch):
    rng = random.Random(0)
    prefixes = [
        "",
        "",
        "2026-01-05T02:00:01.1Z ",
        "[rank1]: ",
        "PASSED ",
        "0.51s call     ",
        "[gw0] [ 5%] PASSED ",
        "x ",
    ]
    names = ["t.py::a", "t.py::B::c[1-x]", "t.py::d[a b]", "u/v.py::e[[1]]", "t.py::a[1]"]
    results = [" PASSED [ 5%]", " SKIPPED (no [card])", " SKIPPED ()", " XFAIL (why) [3/4]", " FAILED", " PASSED", ""]
    titles = ["= test session starts =", "[rank1]: = test session starts =", "= FAILURES =", "= 1 passed in 0.10s ="]
    for _ in range(60):
        lines = [rng.choice(prefixes) + rng.choice(names) + rng.choice(results) for _ in range(12)] + scraps(
            rng, titles, 4
        )
        data = "\n".join([titles[0], *rng.sample(lines, len(lines))]).encode()
        quick = decode_bytes(data)
        with monkeypatch.context() as patch:
            patch.setattr(reader.Reader, "_usual_result", lambda *_: False)
            assert decode_bytes(data) == quick


def test_blocks_cover_the_file_and_hold_few_lines(monkeypatch):
    monkeypatch.setattr(text, "_MOST_BREAKS", 8)
    rng = random.Random(0)
    for _ in range(300):
        data = b"".join(scraps(rng, [b"\n", b"\n" * 20, b"\r.", b"\r." * 20, b"\r\n", b"word", b"x" * 70], 25))
        spans = list(text.spans(Source("", data), 1000, 64))
        pieces = [data[span.start : span.end] for span in spans]
        assert b"".join(pieces) == data
        for span, piece in zip(spans, pieces, strict=True):
            assert span.line_no == data.count(b"\n", 0, span.start) + 1
            assert span.line_count == len(piece.removesuffix(b"\n").split(b"\n"))
            assert max(piece.count(b"\n"), piece.count(b"\r")) <= 8


def test_a_console_whose_only_sign_is_in_too_long_a_line_is_not_passed_over(monkeypatch):
    monkeypatch.setattr(sifting.Limits, "max_line_bytes", 100)
    tables = decode_bytes(b"start\n" + b"x" * 200 + b" RuntimeError: no\n", max_line_bytes=100)
    assert cells(tables["problems"], "code") == ["line_too_long"]
