"""Headers, levels, continuation lines, and which files are logs."""

from datetime import datetime

import pytest

from kdump_etl.decoders.formats.cann_log import blocks, records
from support.logs import AT, cells, framed, having, read_console, read_log, same_rows
from support.rows import decode_bytes
from synth.logs import Fault, HostLog, console_fault

TIME = datetime(2026, 3, 4, 5, 6, 7, 123456)
STAMP = "2026-03-04-05:06:07.123.456"
HEADERS = [
    (f"[INFO] GE(7,None):{STAMP} [a.cc:1] 8 F: x", ("INFO", "GE", 7, 8, TIME)),
    (f"[EVENT] GE(7,a b):{STAMP} [a.cc:1][EVENT]8 F:x", ("EVENT", "GE", 7, 8, TIME)),
    (f"[4] IDEDD(7,p):{STAMP} [a.cc:1][F][tid:8]>>> x", ("4", "IDEDD", 7, 8, TIME)),
    (f"[DEBUG] DRV(7,p):{STAMP} [a.c:1][ascend][curpid: 7, 8][drv][devmm][f 1]x", ("DEBUG", "DRV", 7, 8, TIME)),
    (f"[ERROR] TSCH(-1,null):{STAMP} 17 (cpuid:0) a.c:1 f: x", ("ERROR", "TSCH", -1, None, TIME)),
    (f"[ERROR] KERNEL(7,sklogd):{STAMP} [klogd.c:1][12.5] x", ("ERROR", "KERNEL", 7, None, TIME)),
    ("[2026-03-04-05:06:07.123456] [ascend] [uda] [WARN] [f 1] <k:1> x", ("WARNING", "uda", None, None, TIME)),
    ("2026-03-04 05:06:07.123[INFO] a.c:1: x", ("INFO", None, None, None, TIME.replace(microsecond=123000))),
    ("[INFO]HSM:2026-03-04 05:06:07.123 x", ("INFO", "HSM", None, None, TIME.replace(microsecond=123000))),
    ("Mar  4 05:06:07 (none) kern.err kernel: [1.5] x", ("ERROR", None, None, None, None)),
    ("[ERROR] RUNTIME(7,pyt", ("ERROR", None, None, None, None)),
]


def in_order(tables):
    return sorted(tables["log_lines"], key=lambda row: row["line_no"])


def test_every_header():
    tables = read_log("".join(f"{line}\n" for line, _ in HEADERS), log_level="debug")
    assert cells(in_order(tables), "level", "module", "pid", "tid", "logged_at") == [row for _, row in HEADERS]


@pytest.mark.parametrize(("log_level", "kept"), [("debug", 6), ("info", 5), ("warning", 3), ("error", 2)])
def test_levels_limit_the_lines_but_not_what_is_extracted(log_level, kept):
    levels = ["DEBUG", "INFO", "TRACE", "WARNING", "ERROR", "EVENT"]
    tables = read_log("".join(framed("DevFree: mem=16", level=level) for level in levels), log_level=log_level)
    assert cells(in_order(tables), "level") == levels[-kept:]
    assert len(tables["memory_events"]) == len(levels)


def test_continuation_lines_join_their_record_across_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100)
    text = "title\n" + framed("a\n{\n" + " x\n" * 80 + "}\n") + framed("b\nquiet", level="INFO") + framed("c")
    rows = in_order(read_log(text.encode().replace(b"}", b"\xff")))
    assert cells(rows, "line_no", "line_count", "level") == [(1, 1, None), (2, 84, "ERROR"), (88, 1, "ERROR")]
    assert rows[1]["message"].endswith(" x\n\ufffd")


def test_a_log_saved_on_windows_gives_the_same_rows():
    text = HostLog(5, AT).noise(5, "WARNING").alloc(0x1000, 64).fault(Fault("k", args=[1, 2])).text()
    assert same_rows(read_log(text), read_log(text.replace("\n", "\r\n").encode("utf-8-sig")))


def test_joined_files_with_no_line_end_between_them():
    text = framed("DevFree: mem=16", level="INFO").rstrip() + framed(Fault("k").failure()).replace("(77,", "(99,")
    tables = read_log(text + framed("end"))
    assert cells(tables["memory_events"], "pid", "address") + cells(tables["task_failures"], "pid") == [(77, 16), 99]


def test_a_log_cut_at_any_byte_gives_no_wrong_address():
    text = HostLog(5, AT).noise(1).alloc(0x12C000001000, 64).free(0x12C000001000).text()
    for length in range(text.index("\n") + 1, len(text), 2):
        assert set(cells(read_log(text[:length])["memory_events"], "address")) <= {0x12C000001000}
    assert cells(read_log(text[:-1])["memory_events"], "event") == ["alloc", "free"]
    assert cells(read_log(text[:-2])["problems"], "code", "line_no") == [("cut_record", 3)]
    assert cells(read_log(text + "[ERROR] RUN")["problems"], "code", "line_no") == [("truncated", 4)]


def test_an_error_that_runs_into_a_dropped_line_is_kept():
    text = framed("a", "b", level="INFO").rstrip() + framed("c") + framed("d", "e", level="INFO")
    assert cells(read_log(text)["error_lines"], "line_no", "message") == [(2, "[file.cc:10]78 Report:c")]


def test_a_long_run_of_lines_with_no_header_is_stored_as_several_records(monkeypatch):
    monkeypatch.setattr(records, "_MAX_RECORD_BYTES", 100)
    rows = in_order(read_log(framed("a" + "\n" * 150 + "\n xyz" * 30, "b")))
    assert cells(rows, "line_no", "line_count") == [(1, 22), (23, 101), (124, 43), (167, 15), (182, 1)]
    assert set(cells(rows, "level")) == {"ERROR"} and "".join(cells(rows, "message")).count("xyz") == 30


def test_an_impossible_date_is_reported():
    tables = read_log(framed("a").replace("-03-04", "-13-04") + framed("b"))
    assert cells(in_order(tables), "logged_at") == [None, TIME]
    assert cells(tables["problems"], "code", "line_no") == [("bad_log_time", 1)]


def test_only_a_host_log_dates_its_run():
    def dates(name, text):
        return cells(having(decode_bytes(text.encode(), name)["run_facts"], name="first_log_time"), "value")

    assert dates("renamed.txt", framed("a")) == [TIME.isoformat()]
    assert dates("device-77_20260304050607000.log", framed("a")) == []
    assert dates("renamed.txt", framed("a", module="CCECPU")) == []
    assert dates("renamed.txt", framed("a").replace("2026", "1970")) == []


def test_a_renamed_log_under_a_banner_is_still_a_log():
    assert read_console("Collected on node 3\n\n" + HostLog(5, AT).noise(9).text())["kind"] == "cann_log"


def test_a_log_on_standard_output_is_a_console_and_loses_nothing():
    fault = Fault("k", bits=[23, 78])
    record, extend = fault.records()
    log = HostLog(5, AT).noise(300).alloc(0x1000, 64).line(f"{record}\n{extend}", "ERROR").noise(60).noise(1, "WARNING")
    tables = read_console(log.noise(60).text() + "step 1\n" * 100 + console_fault(fault, 5, AT))
    assert tables["kind"] == "console"
    assert cells(tables["memory_events"], "event", "pid") == [("alloc", 5)]
    assert cells(tables["aic_errors"], "pid", "error_bits") == [(5, [23, 78])] * 2
    assert len(having(tables["log_lines"], level="WARNING")) == 1
    assert not having(tables["log_lines"], level="INFO")
