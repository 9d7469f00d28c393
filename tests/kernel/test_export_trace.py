"""`kdump export trace`."""

import json
from datetime import datetime

import pytest

from support.cli import kdump
from synth.kernel import fifo_file, fifo_name, launch
from synth.logs import Fault, HostLog


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    root = tmp_path_factory.mktemp("trace")
    folder = root / "night" / 'a "case"'
    folder.mkdir(parents=True)
    for core in (0, 1):
        stamps = launch({7: 100, 8: 50}, 5000 + 25 * core, block=core)
        (folder / fifo_name("aiv", core)).write_bytes(fifo_file(stamps, core_id=core))
    log = HostLog(41, datetime(2026, 1, 1)).alloc(0x1000, 512).launch("Add_1", 2, 1).wait(2).fault(Fault("Add_1"))
    log.free(0x1000).write(root / "night" / "logged")
    assert kdump("ingest", root / "night", "--soc", "910B3", "--lake", root / "lake").status == 0
    assert kdump("ingest", folder, "--run-id", "bare", "--lake", root / "lake").status == 0
    return root / "lake"


def test_spans_launches_faults_and_memory(lake, tmp_path):
    assert kdump("export", "trace", "night", "-o", tmp_path / "t.json", "--lake", lake).status == 0
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    names = {(event["pid"], event.get("tid")): event["args"]["name"] for event in events if event["ph"] == "M"}
    spans, launches, faults, memory = (
        [event for event in events if event.get("cat") == kind] for kind in ("span", "launch", "fault", "memory")
    )
    assert [(names[span["pid"], span["tid"]], span["ts"], span["dur"]) for span in spans] == [
        ("aiv 0", 0, 2),
        ("aiv 0", 2, 1),
        ("aiv 1", 0.5, 2),
        ("aiv 1", 2.5, 1),
    ]
    assert names[spans[0]["pid"], None] == 'a "case": cores'
    assert ([event["name"] for event in launches], len(faults)) == (["Add_1"], 1)
    assert faults[0]["ts"] - launches[0]["ts"] == pytest.approx(2e6, rel=0.2)
    assert [event["args"]["bytes"] for event in memory] == [512, 0]


def test_it_says_what_was_not_recorded_and_when_time_is_in_ticks(lake):
    result = kdump("export", "trace", "bare", "--lake", lake)
    assert [event["dur"] for event in result.json["traceEvents"] if event["ph"] == "X"] == [100, 50, 100, 50]
    assert "ASCEND_GLOBAL_LOG_LEVEL" in result.err
    assert "one tick is drawn as 1 us" in result.err


def test_one_case(lake):
    events = kdump("export", "trace", "night", "--case", "logged", "--lake", lake).json["traceEvents"]
    assert {event["ph"] for event in events} == {"M", "i", "C"}
    assert kdump("export", "trace", "night", "--case", "absent", "--lake", lake).status == 2
