"""A file with more results than `--max-records` is refused in plain words, and memory stays bounded below that."""

import json

import pytest

import kdump_etl
from kdump_etl.decoders.formats import msprobe
from kdump_etl.decoders.support import base, cells, limits, rows
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.recoding import with_line_feeds
from kdump_etl.options import DecodeOptions
from kdump_etl.tables.logs import LOG_LINES
from support.logs import AT
from support.rows import decode_bytes
from synth.logs import Fault, console_fault

TESTS = [f"t.py::test_{number}" for number in range(30)]
FILES = {
    "console.log": "= test session starts =\n" + "".join(f"{test} PASSED\n" for test in TESTS),
    "gtest.log": "".join(f"[ RUN      ] A.b{number}\n[       OK ] A.b{number} (1 ms)\n" for number in range(30)),
    "junit.xml": "<testsuite>" + "".join(f'<testcase name="{test}"/>' for test in TESTS) + "</testsuite>",
    "results.csv": "case,result\n" + "".join(f"{test},pass\n" for test in TESTS),
    "results.json": json.dumps([{"nodeid": test, "status": "passed"} for test in TESTS]),
    "metrics.csv": "case,metric,value\n" + "".join(f"{test},ttft_ms,1\n" for test in TESTS),
    "metrics.jsonl": "".join(json.dumps({"case": test, "metric": "ttft_ms", "value": 1}) + "\n" for test in TESTS),
}


@pytest.mark.parametrize("name", FILES)
def test_results_up_to_the_limit_are_read_and_more_are_refused(name):
    table = "metrics" if name.startswith("metrics") else "cases"
    assert len(decode_bytes(FILES[name].encode(), name, max_records=30)[table]) == 30
    refused = decode_bytes(FILES[name].encode(), name, max_records=5)
    [problem] = refused["problems"]
    assert (problem["code"], problem["severity"], refused[table]) == ("too_many_records", "error", [])
    assert "--max-records 5" in problem["message"]


def test_a_console_past_the_limit_still_gives_its_faults_and_facts(tmp_path):
    (run := tmp_path / "night").mkdir()
    (run / "console.log").write_text("hostname: npu-1\n" + FILES["console.log"] + console_fault(Fault("k"), 5, AT))
    tables = decode_bytes((run / "console.log").read_bytes(), max_records=5)
    assert tables["aic_errors"] and [fact["value"] for fact in tables["run_facts"]] == ["npu-1"]
    assert kdump_etl.ingest(run, lake=tmp_path / "lake", max_records=5)[0].files_damaged == 1


def test_a_test_that_pytest_names_in_many_lines_is_not_refused_for_that():
    lines = ["= test session starts =", "2 workers [30 items]"]
    lines += [line for test in TESTS for line in (test, f"[gw0] [ 1%] PASSED {test}")]
    lines += ["= slowest durations =", *(f"1.00s {phase} {test}" for test in TESTS for phase in ("call", "setup"))]
    lines += ["= short test summary info =", *(f"PASSED {test}" for test in TESTS), "= 30 passed in 60.00s ="]
    assert len(decode_bytes("\n".join(lines).encode(), max_records=40)["cases"]) == 30


def test_a_mapping_past_the_limit_is_refused():
    data = b"".join(b"%d,Add.add.1.2.3\r" % number for number in range(6))
    assert not decode_bytes(data, "mapping.csv", max_records=6)["problems"]
    assert "more than 5 rows" in decode_bytes(data, "mapping.csv", max_records=5)["problems"][0]["message"]


def test_line_ends_are_rewritten_across_parts(monkeypatch):
    monkeypatch.setattr(base, "_MAPPED_BYTES", 2)
    assert with_line_feeds(base.Source("a", b"a\r\n\xff\rc\r")).data == b"a\n\xff\nc\n"


def test_many_values_in_few_records_are_refused():
    data = b'[{"nodeid": "a", "status": "passed"}' + b",{}" * 50 + b"]"
    assert "more than 80 values" in decode_bytes(data, max_records=5)["problems"][0]["message"]


def test_reading_stops_where_broken_records_would_take_quadratic_time(monkeypatch):
    monkeypatch.setattr(limits, "_MOST_RECOUNTED_CHARS", 1000)
    problems = decode_bytes(b'{"metric": "a", "value": 1}\n' + b"{\n" * 90)["problems"]
    assert len(problems) < 30 and "are not JSON" in problems[-1]["message"]


@pytest.mark.parametrize("damage", ["", "{", "?" * 5000])
def test_msprobes_dump_gives_the_same_rows_through_a_small_window(monkeypatch, damage):
    tensor = {"type": "torch.Tensor", "dtype": "torch.float32", "shape": [2], "Max": 1.0, "Min": 0.0}
    calls = {f"Tensor.add.{number}.forward": {"input_args": [tensor]} for number in range(60)}
    text = json.dumps({"task": "statistics", "level": "L1", "data": calls}, indent=1)
    data = text.replace('30.forward": {', '30.forward": {' + damage).encode()
    whole = decode_bytes(data, "dump.json")
    assert len(whole["tensors"]) == 60 - bool(damage)
    monkeypatch.setattr(msprobe, "_AHEAD_CHARS", 2500)
    monkeypatch.setattr(base, "_MAPPED_BYTES", 100)
    assert decode_bytes(data, "dump.json") == whole


def test_a_table_is_split_at_any_line_end_across_parts():
    text = "a" * 999_999 + "\r\nb\rc\n" + "d" * 1_000_010 + "\r\n\ne"
    assert list(map(len, cells.lines_of(text))) == [1_000_000, 2, 2, 1_000_011, 1, 1]


def test_long_messages_are_passed_on_before_they_are_many():
    passed_on = []
    out = Output(lambda _, found: passed_on.append(len(found)), [rows.Provenance(*"rcspf")], DecodeOptions())
    for line_no in range(3):
        out.row(LOG_LINES, line_no=line_no, message="x" * LOG_LINES.row_group_bytes)
    assert passed_on == [1, 1, 1]
