"""One fault, as consoles, web pages and people pass it on."""
# ruff: noqa: E501  (A log line is easier to read whole.)

import html
import json
import random
import textwrap
from itertools import chain, zip_longest

import pytest

from kdump_etl.decoders.console_text import sifting
from kdump_etl.decoders.formats.console import choosing
from support.logs import AT, cells, having, read_console
from support.rows import decode_bytes
from synth.logs import Fault, HostLog, Tensor, console_fault

FAULT = Fault("Add_9f_high_performance_2", bits=[23, 78], cores=[4, 5], device_id=1, chip_id=6, task_id=96)
TEXT = console_fault(FAULT, 4100, AT)
PLACE = {"line_no", "line_pos", "writer", "message", "error_text"}


def facts(tables, without=PLACE):
    ordered = (
        sorted(tables[name], key=lambda row: (row["line_no"], row["line_pos"]))
        for name in ("aic_errors", "task_failures")
    )
    return [{name: cell for name, cell in row.items() if name not in without} for row in chain(*ordered)]


def each_line(change):
    return lambda text: "".join(f"{change(line)}\n" for line in text.splitlines())


def hard_wrapped(width, strip=str):
    return each_line(lambda line: "\n".join(strip(line[at : at + width]) for at in range(0, len(line), width)))


FORMS = {
    "pytest in CI": each_line(lambda line: f"2026-03-04T05:06:07.1234567Z E       {line}"),
    "grep -n": lambda text: "".join(f"{number}:{line}" for number, line in enumerate(text.splitlines(True), 8)),
    "viewer": lambda text: "".join(f"{number} | {line}" for number, line in enumerate(text.splitlines(True), 8)),
    "epoch": lambda text: "".join(f"1772600767.{number}: {line}" for number, line in enumerate(text.splitlines(True))),
    "frame": each_line(lambda line: "\n".join(f"│ {piece:<96} │" for piece in textwrap.wrap(line, 96))),
    "json with code points": lambda text: json.dumps(text).replace("=", "\\u003d").replace(",", "\\uff0c"),
    "broken after commas": lambda text: text.replace(" dump info", "\n  dump info").replace(" fault kernel", "\nfault kernel"),
    "is and a colon": lambda text: text.replace("core id is", "core id is:").replace("number is", "number is:"),
    "colours": each_line(lambda line: f"\x1b[1;31m{line}\x1b[0m"),
    "rank": each_line(lambda line: f"[default3]:[rank3]: {line}"),
    "first line only": lambda text: text.replace("EZ9999: [PID", "[rank3]: RuntimeError: EZ9999: [PID").replace("[ERROR]", "[rank3]: [ERROR]"),
    "quoted mail": each_line(lambda line: f"> > {line}"),
    "progress bar": each_line(lambda line: f"\r 4%|█  | 1/25 [00:07<02:51]{line}"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "flattened": lambda text: " ".join(text.split()),
    "flattened with no space": lambda text: text.replace("\n", ""),
    "flattened with no trailer": lambda text: text.replace("[FUNC:GetError][FILE:stream.cc][LINE:1100]\n       ", ""),
    "flattened with prefixes": lambda text: each_line(lambda line: f"(Worker pid=4100) {line}")(text).replace("\n", " "),
    "json": lambda text: json.dumps({"error": f"\x1b[31m{text}"}),
    "repr of repr": lambda text: repr(repr(text)),
    "html": lambda text: "<pre>" + html.escape(text).replace(" ", "&nbsp;").replace("=", "&#61;").replace("\n", "<br/>"),
    "highlighted": lambda text: text.replace("error", '<span class="e">error</span>'),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "full width": lambda text: text.translate(str.maketrans(",:()=", "，：（）＝")),
    "markdown": lambda text: text.replace("_", "\\_").replace("[", "\\[").replace("]", "\\]"),
    "double spaces": lambda text: text.replace(" ", "  "),
    "tight": lambda text: text.replace(", ", ",").replace(": ", ":").replace(" = ", "="),
    "loose": lambda text: text.replace(",", " ,").replace("=", " = ").replace("info:", "info :"),
    "semicolons": lambda text: text.replace(", ", "; ").replace("; 0x4000; ", ", 0x4000, "),
    "upper-case hex": lambda text: text.replace("0x12c0c01", "0X12C0C01"),
    **{f"terminal {width}": hard_wrapped(width) for width in (80, 97, 120, 211)},
    **{f"trimmed terminal {width}": hard_wrapped(width, str.rstrip) for width in (80, 101)},
    **{f"words {width}": each_line(lambda line, width=width: textwrap.fill(line, width)) for width in (72, 100, 160)},
}  # fmt: skip


def test_a_plain_console():
    tables = read_console(TEXT)
    assert cells(tables["aic_errors"], "core_id", "error_bits", "block_idx", "chip_id", "device_id", "pid") == [
        (4, [23, 78], 0, 6, 1, 4100),
        (5, [23, 78], 1, 6, 1, 4100),
    ]
    assert cells(tables["task_failures"], "kernel_name", "pid", "logged_at") == [(FAULT.kernel_name, 4100, AT)]
    assert set(cells(tables["error_codes"], "kind", "code")) == {
        ("api", "507035"),
        ("message_id", "EZ9999"),
        ("task", "0x31"),
    }


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_records(form):
    tables = read_console(FORMS[form](TEXT))
    assert facts(tables) == facts(read_console(TEXT))
    assert not having(tables["problems"], code="cut_record")


@pytest.mark.parametrize(
    "prefix", ["[rank{}]: ", "(W pid=1{}) ", "{}: ", "node-{}: ", "[gw{}] ", "app_{}  | ", "[1,{}]<stderr>:"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_interleaved_writers(prefix, line_end):
    faults = [Fault(f"k{rank}", bits=[23, 78 + rank], chip_id=rank, device_id=rank) for rank in range(2)]
    outputs = [
        console_fault(fault, 50 + rank, AT, prefix.format(rank)).splitlines() for rank, fault in enumerate(faults)
    ]
    tables = read_console(line_end.join(chain(*zip_longest(*outputs))))
    assert sorted(cells(tables["aic_errors"], "pid", "chip_id", "error_bits")) == [(50, 0, [23, 78]), (51, 1, [23, 79])]
    assert cells(tables["task_failures"], "pid", "kernel_name") == [(50, "k0"), (51, "k1")]


@pytest.mark.parametrize("head_start", range(9))
def test_interleaved_workers_with_no_prefix(head_start):
    faults = [
        Fault(f"k{rank}", bits=[23], cores=[4, 5], chip_id=6 + rank, device_id=rank, pc_offset=0x200 + 0x40 * rank)
        for rank in range(2)
    ]
    first, second = (console_fault(fault, 50 + rank, AT).splitlines(True) for rank, fault in enumerate(faults))
    tables = read_console("".join(chain(*zip_longest(first, [""] * head_start + second, fillvalue=""))))
    assert sorted(cells(tables["aic_errors"], "pid", "chip_id", "core_id", "block_idx")) == [
        (50 + rank, 6 + rank, 4 + block, block) for rank in range(2) for block in range(2)
    ]
    assert cells(tables["task_failures"], "pid", "kernel_name") == [(50, "k0"), (51, "k1")]
    assert not tables["problems"]


def test_a_cut_report_takes_nothing_from_the_next_process():
    cut = TEXT[: TEXT.index("Kernel task happen")]
    tables = read_console(f"{cut}\n{console_fault(FAULT, 4200, AT)}")
    assert sorted(cells(tables["aic_errors"], "pid")) == [4100, 4100, 4200, 4200]
    assert cells(tables["task_failures"], "pid") == [4200]


MENTIONS = [
    '+ grep -E "Aicore kernel execute failed|The error from device(|NPU out of memory" old.log',
    '    if "NPU out of memory" in str(error):',
    'LOG("Aicore kernel execute failed, device_id=%u, stream_id=%u, fault kernel_name=%s.", id);',
    "The error from device(chipId:{chip}, dieId:{die}), serial number is {serial}",
    'printf("[ASSERT] %s:%u: Assertion `%s\' ", file); puts("DumpTensor: desc=%u");',
]
PROSE = ["3f2a1c9 Fix NPU out of memory in prefill", "On Aicore kernel execute failed, ask in room 12."]


@pytest.mark.parametrize("text", [*MENTIONS, *PROSE])
def test_a_mention_blames_nothing(text):
    tables = read_console(f"{text}\n")
    assert not [name for name in ("aic_errors", "task_failures", "memory_events", "prints") if tables[name]]
    assert not having(tables["problems"], severity="error")


def test_mentions_change_nothing_beside_a_real_fault():
    tables = read_console(TEXT + "\n".join(MENTIONS))
    assert (facts(tables), tables["memory_events"], tables["problems"]) == (facts(read_console(TEXT)), [], [])


def test_raised_words_need_no_values():
    assert cells(read_console("RuntimeError: NPU out of memory\n")["memory_events"], "event") == ["oom"]


ASSERTION = "[ASSERT] /ops/pick.h:74: Assertion `row < rows' Row 512 is beyond the 512 rows of this table"
TENSOR = "DumpTensor: desc=1, addr=0x0, data_type=int32, position=UB, dump_size=2\n[3, 4]\n"


@pytest.mark.parametrize("form", ["flattened", "terminal 80", "viewer", "html"])
def test_an_assertion_keeps_its_own_message(form):
    tables = read_console(FORMS[form](f"{ASSERTION}\n{TEXT[TEXT.index('EZ9999') :]}"))
    assert tables["prints"][0]["message"].partition("\r")[0].strip() == ASSERTION


@pytest.mark.parametrize(
    "change",
    [FORMS["flattened"], FORMS["viewer"], FORMS["frame"], lambda text: json.dumps(text.splitlines(True), indent=1)],
)
def test_a_printed_tensor_keeps_its_values(change):
    tables = read_console(change(f"{TENSOR}done in 3 s\n"))
    assert (cells(tables["tensors"], "numel", "max_value"), tables["problems"]) == ([(2, 4)], [])


@pytest.mark.parametrize("ending", ["", "\n", "...\n", "[rank1]: step 3\n", " 40%|██  | 2/5\n"])
@pytest.mark.parametrize("kind", ["record", "extend", "failure"])
def test_a_cut_message_is_reported_and_nothing_is_guessed(kind, ending):
    record, extend = FAULT.records()[:2]
    before, message = {"record": ("", record), "extend": (f"{record}\n", extend), "failure": ("", FAULT.failure())}[
        kind
    ]
    unsure = PLACE | {"is_complete"} | ({"error_bits", "error_names"} if kind == "extend" else set())
    (whole,) = facts(read_console(before + message), unsure)
    for length in range(30, len(message) - 1, 3):
        tables = read_console(f"EZ9999: Inner Error!\n{before}{message[:length]}{ending}")
        assert having(tables["problems"], code="cut_record"), message[:length]
        for row in facts(tables, unsure):
            assert {name: cell for name, cell in row.items() if cell is not None}.items() <= whole.items(), message[
                :length
            ]


def test_sound_fields_around_garbage_are_kept():
    record = FAULT.records()[0]
    garbled = record.replace("current: 0x12c0", "current: 0x12c0step 7 loss 1.5 ")
    tables = read_console(f"{garbled}\n{record[record.index('core id') :]}\n")
    assert cells(tables["aic_errors"], "chip_id", "core_id", "pc_current", "para_base", "is_complete") == [
        (6, 4, None, FAULT.para_base, False),
        (None, 4, FAULT.pc_start + FAULT.pc_offset, FAULT.para_base, False),
    ]
    assert cells(tables["problems"], "code", "line_no") == [("cut_record", 1), ("cut_record", 2)]


def test_a_paste_that_starts_inside_a_record_is_not_taken_for_wrapped_text():
    tables = read_console(FAULT.records()[1][60:] + "\n" + TEXT)
    assert cells(tables["aic_errors"], "line_no") == [5, 8]


def test_names_and_numbers_that_look_like_codes_give_none():
    text = "Traceback (most recent call last):\ntest_error_507015 PASSED\nloss 507015.2 id=AE19999 result: 507015.5\n"
    assert read_console(text)["error_codes"] == []


@pytest.mark.parametrize("sieve_min_bytes", [0, 1 << 30])
def test_only_the_lines_around_a_failure_and_the_end_are_kept(monkeypatch, sieve_min_bytes):
    monkeypatch.setattr(choosing, "SIEVE_MIN_BYTES", sieve_min_bytes)
    monkeypatch.setattr(sifting, "BLOCK_BYTES", 690)
    text = "step 1\n" * 100 + TEXT + "step 2\n" * 100
    last = 100 + TEXT.count("\n")
    assert cells(read_console(text)["log_lines"], "line_no") == [*range(91, last + 21), *range(last + 81, last + 101)]
    assert len(read_console(text, log_level="debug")["log_lines"]) == last + 100


def test_a_later_process_does_not_inherit_the_pid():
    old_style = "Traceback (most recent call last):\nEZ9999  " + FAULT.failure()
    assert cells(read_console(TEXT + old_style)["task_failures"], "pid") == [4100, None]


@pytest.mark.parametrize("seed", range(4))
def test_mutated_input_gives_rows_and_problems(monkeypatch, seed):
    monkeypatch.setattr(choosing, "SIEVE_MIN_BYTES", 0 if seed == 0 else 1 << 30)
    log = HostLog(5, AT).alloc(0x1000, 8).launch("k", 1, 2).oom(8).fault(Fault("k", args=range(3), assertion="no"))
    log.aic_info(FAULT, "a", "A", [Tensor("input", 16, 4, (2,))], tiling=b"ab").dump_file("/d/0/A.a.1.1772600767123456")
    rng, scraps = random.Random(seed), [b"9" * 30, b"\n", b"\xff", b"-", b"0x", b",", b"\\", b"\0", "٣²".encode()]
    for _ in range(15 if seed == 0 else 60):
        data = bytearray(rng.choice([log.text(), TEXT, log.text() + TEXT]).encode())
        for _ in range(rng.randrange(1, 40)):
            at = rng.randrange(len(data))
            data[at : at + rng.choice([0, 1, 9])] = rng.choice([*scraps, data[rng.randrange(len(data)) :][:60]])
        tables = decode_bytes(data[: rng.randrange(len(data) // 2, len(data))])
        assert tables["kind"] in ("cann_log", "console") and tables["log_lines"]
