"""The wordings of CANN 9.0 to 9.2, and wordings that nobody has seen yet."""

import json
import re

import pytest

from kdump_etl import ingest
from kdump_etl.derive.opening import open_session
from support.logs import cells, framed, read_log

REPORT = "The error from device(chipId:0, dieId:0), serial number is 2, "
FAILURE = "AI Core kernel execution failed, device_id=0, stream_id=2, task_id=5, fault kernel_name=Add, "


def test_every_shared_wording_gives_its_rows(shared, tmp_path):
    folder = shared / "cases" / "wordings"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    ingest([folder / name for name in expected], tmp_path)
    session = open_session(tmp_path)
    checks = [(name, check) for name, case in expected.items() for check in case["checks"]]
    tables = re.compile(r"\bfrom (\w+)")
    for table in {table for _, check in checks for table in tables.findall(check["sql"])}:
        session.sql(f"create temp table all_{table} as from {table}")
    for name, check in checks:
        query = tables.sub(rf"from (from all_\1 where run_id = '{name}')", check["sql"])
        assert [list(row) for row in session.sql(query).fetchall()] == check["rows"], (name, check["sql"])


@pytest.mark.parametrize(
    ("message", "problems"),
    [
        (REPORT + "the codec stalled, stream_id:7, task_id:41, state=3", [("unknown_wording", "warning")]),
        (REPORT + "the matrix unit was switched off.", [("unknown_wording", "warning")]),
        (FAILURE + "binary was unloaded!", [("unknown_wording", "warning")]),
        ("AI Core kernel execution failed, the stream was aborted.", [("unknown_wording", "warning")]),
        (REPORT + "there is an", [("cut_record", "error")]),
        (FAILURE + "program i", [("cut_record", "error")]),
    ],
)
def test_only_a_cut_message_is_lost_data(message, problems):
    assert cells(read_log(framed(message))["problems"], "code", "severity") == problems


@pytest.mark.parametrize(("flags", "event"), [("0x2100000000900800", "host_oom"), (6144, "host_oom"), (1024, "oom")])
def test_the_flags_tell_whose_memory_ran_out(flags, event):
    line = f"[drv api] halMemAlloc failed: size=64(bytes), drvRetCode=6, device_id=1, drvFlag={flags}, moduleId=3!"
    assert cells(read_log(framed(line))["memory_events"], "event") == [event]
