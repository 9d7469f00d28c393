"""Reading many lines, records and files at once gives what reading each line by itself gives."""

import random
import re
from collections import defaultdict

import pytest

from kdump_etl.decoders.formats.cann_log import blocks, columns, records, storms
from kdump_etl.decoders.messages import cores
from kdump_etl.decoders.registry import decode_source
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.rows import Provenance
from kdump_etl.options import DecodeOptions
from support.logs import AT, PLOG, cells, framed, read_log, same_rows, take_no_line_as_plain
from synth.logs import Fault, HostLog

#: `#` is a count, `@` a register, and `%` an error code that a record shares with its extend line.
CHIP = "device(chipId:#, dieId:#), serial number is #"
PCS = "dump info: pc start: @, current: @"
MASK_UNITS = ", ".join(f"{unit} error info: @" for unit in ("vec", "mte", "ifu", "ccu", "cube", "biu"))
LIST_UNITS = "sc error info: @, su error info: @,@, " + ", ".join(
    f"{unit} error info: @" for unit in ("mte", "vec", "cube", "l1")
)
END = "aic error mask: @, para base: @."
EXTEND = "fixp_error0 info: @, fixp_error1 info: @, fsmId:#, tslot:#, thread:#, ctxid:#, blk:#, sublk:#, subErrType:#."
REPORTS = {
    "v1": (
        f"The error from device(#), serial number is #, there is a aicore error, core id is #, error code = 0x%,"
        f" error string = Illegal instruction %. {PCS}, {MASK_UNITS}, {END}",
        "The extend info from device(#), serial number is #, there is aicore error, core id is #, aicore int: @",
    ),
    "stars": (
        f"The error from {CHIP}, there is an aivec error exception, core id is #, error code = 0x%, {PCS},"
        f" {MASK_UNITS}, {END}[FUNC:Report][FILE:a.cc][LINE:10]",
        f"The extend info: errcode:(0x%, 0, 0) errorStr: A timeout or a trap fault. {EXTEND}",
    ),
    "950": (
        f"The error from {CHIP}, there is an aicore error exception, core id is #, error code = %, {PCS},"
        f" {LIST_UNITS}, {END}",
        "The extend info: errcode:(%) errorStr: The address is out of range. subErrType: 0x#.",
    ),
    "9201": (
        f"The error from {CHIP}. There is an aivec error exception, core id is #, error code = %, dump info: first pc"
        " start: @, first taskid: #, first streamid: #, second pc start: @, second taskid: #, second streamid: #,"
        f" isconcurrentexe: !, pc start: @, current: @, {LIST_UNITS}, {END}",
    ),
}
MESSAGE_IDS = [f"report error module_type=5, module_name={code}" for code in ("EZ9999", "EL0004", "EE1013", "EZ99999")]
INTERRUPTIONS = [
    *MESSAGE_IDS,
    Fault("k").failure(),
    "Failed to allocate memory",
    "The extend info: errcode:(0x1, 0, 0)",
]


def report(generation, rng, tid):
    code = rng.choice(["10", "10", "21"])
    values = {
        "#": lambda: str(rng.choice([0, 1, 47, 65536])),
        "@": lambda: rng.choice(["0", hex(rng.getrandbits(rng.choice([4, 64])))]),
        "%": lambda: code,
        "!": lambda: rng.choice("01"),
    }
    texts = [re.sub("[#@%!]", lambda mark: values[mark[0]](), text) for text in REPORTS[generation]]
    return [framed(part, tid=tid) for text in texts for part in (MESSAGE_IDS[0], text)]


def damaged(line, rng):
    at = rng.randrange(len(line) - 1)
    scraps = ["", "9" * 19, "0x", "é", "\n", ".", " " * (1023 - len(line))]
    other = framed(rng.choice(INTERRUPTIONS), tid=rng.choice([7, 1007]))
    return rng.choice(["", line[:at] + "\n", line[:at] + rng.choice(scraps) + line[at:], other + line, other + line])


@pytest.mark.parametrize("generation", REPORTS)
def test_the_parsers_read_few_records_of_a_storm(monkeypatch, generation):
    rng, parsed = random.Random(0), []
    read_record = cores._read_record
    monkeypatch.setattr(cores, "_read_record", lambda *given: parsed.append(read_record(*given)))
    tables = read_log("".join(line for _ in range(400) for line in report(generation, rng, 7)))
    assert cells(tables["aic_errors"], "generation", "is_complete") == [(generation, True)] * 400
    assert len(parsed) < 10 and len(tables["error_codes"]) == 400 * len(REPORTS[generation])


@pytest.mark.parametrize("seed", range(8))
def test_a_damaged_storm_of_two_threads(monkeypatch, seed):
    rng, generation = random.Random(seed), list(REPORTS)[seed % len(REPORTS)]
    threads = [[line for _ in range(60) for line in report(generation, rng, tid)] for tid in (7, 1007)]
    lines = [threads[no].pop(0) for no in rng.sample([0, 1] * len(threads[0]), 2 * len(threads[0]))]
    text = "".join(damaged(line, rng) if rng.random() < 0.08 else line for line in lines)
    monkeypatch.setattr(storms, "MIN_RECORDS", 2)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 70_000)
    at_once = read_log(text)
    take_no_line_as_plain(monkeypatch)
    assert len(at_once["aic_errors"]) > 100 and same_rows(at_once, read_log(text))


def test_headers_that_are_nearly_sound(monkeypatch):
    rng, line = random.Random(0), framed("DevFree: mem=16", level="WARNING", tid=1234567890, func="")
    scraps = ["", "", *"0369 []():,-.\r\té", "):2026-", "24", "60", "02-30"]
    edits = ((rng.randrange(len(line)), rng.choice(scraps), rng.randrange(3)) for _ in range(1500))
    text = "".join(line + line[:at] + scrap + line[at + lost :] for at, scrap, lost in edits)
    monkeypatch.setattr(columns, "_STEP_BYTES", 1001)
    at_once = read_log(text)
    take_no_line_as_plain(monkeypatch)
    assert len(at_once["log_lines"]) > 2000 and same_rows(at_once, read_log(text))


def read_together(texts):
    tables = defaultdict(lambda: defaultdict(list))

    def sink(table, rows):
        for row in rows.to_pylist():
            tables[int(row["part"])][table.name].append(row | {"part": ""})

    files = [Provenance("run", "", PLOG, str(no), f"run//{PLOG}") for no in range(len(texts))]
    out = Output(sink, files, DecodeOptions())
    for file_no, text in enumerate(texts):
        out.begin(file_no)
        decode_source(Source(PLOG, text.encode()), out)
    out.close()
    return tables, out.damaged_files


@pytest.mark.parametrize("block_bytes", [3000, 1 << 20])
def test_files_that_share_a_block_share_nothing_else(monkeypatch, block_bytes):
    record, extend = Fault("k").records()
    log = HostLog(5, AT).noise(3, "WARNING").alloc(0x1000, 64).fault(Fault("k", args=[1, 2])).text()
    texts = [log, "no header\n" + log, framed(record), framed(extend), framed("DevFree: mem=16").rstrip(), log]
    alone = [read_log(text) for text in texts]
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block_bytes)
    together, damaged_files = read_together(texts)
    assert [same_rows(together[no], rows) for no, rows in enumerate(alone)] == [True] * len(texts)
    assert damaged_files == {3, 4}


def test_a_parser_that_fails_costs_only_its_own_file(monkeypatch):
    monkeypatch.setattr(records.Reader, "read", lambda *_: 1 / 0)
    together, damaged_files = read_together([framed("a", "b"), framed("ErrCode=507035", "c"), framed("d")])
    assert damaged_files == {1} and cells(together[1]["problems"], "code") == ["decoder_failed"]
    assert [len(together[no]["log_lines"]) for no in range(3)] == [2, 2, 1]
