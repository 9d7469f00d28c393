"""`kdump diagnose` and `kdump export fault`, as a user runs them."""

import json
import shutil
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest

from support.cli import kdump
from support.faults import firmware_dump
from synth.logs import Fault, HostLog, Tensor, console_fault, console_oom
from synth.operator import write_exception_dump

AT = datetime(2026, 1, 5, 2)
FAULT = Fault("0_1_net/<b>|add", cores=(3, 4))
INPUT = np.array([[1, np.nan], [3, 4]], np.float16)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    """A clean night, then two with one bug. The inputs are gone."""
    folder = tmp_path_factory.mktemp("commands")
    for day in range(3):
        at = AT + timedelta(days=day)
        root, log = folder / "drop" / f"{at:%Y-%m-%d}" / "add", HostLog(100, at).noise(2)
        if day:
            log.line("[IMAS]graph_1 type[F] name[net/add] input[0] memaddr[0x12c0c0400000]", module="GE")
            tensors = [Tensor("input", 0x12C0C0400000, 8, (2, 2))]
            log.fault(FAULT).aic_info(FAULT, "net/add", "Add", tensors, tiling=b"\x01\x02\x03\x04")
            write_exception_dump(root, [INPUT], stream_id=2, task_id=1, op_type="Add", op_name="net/add", at=at)
            (root / "device-0_1.log").write_text(firmware_dump(FAULT, at, 100))
        log.write(root)
    assert kdump("ingest", *sorted((folder / "drop").iterdir()), "--lake", folder / "lake").status == 0
    shutil.rmtree(folder / "drop")
    return folder / "lake"


def test_a_run_is_explained_with_its_history(lake):
    result = kdump("diagnose", "--lake", lake)
    assert result.status == 0
    assert result.out.startswith("Kernel net/<b>|add was given bad values: input 0 holds 1 NaN among 4 values")
    assert "ongoing: first seen in run 2026-01-06, last good run 2026-01-05" in result.out


def test_markdown_keeps_names_as_text(lake):
    out = kdump("diagnose", "2026-01-06", "--lake", lake, "--format", "markdown").out
    assert out.startswith(r"## Kernel net/&lt;b&gt;\|add ")
    assert "<b>" not in out


def test_pasted_text_needs_no_lake(tmp_path):
    echo = replace(FAULT, kernel_name="Mul_0", task_id=2, serial_no=2)
    pasted = console_fault(FAULT, 7, AT) + console_fault(echo, 7, AT) + console_oom(1 << 30, 3)
    records = kdump("diagnose", "-", "--format", "json", "--lake", tmp_path / "none", stdin=pasted).json
    assert [(one["kind"], one.get("is_first"), one.get("pc_offset")) for one in records] == [
        ("exception", True, "0x4e8"),
        ("exception", False, "0x4e8"),
        ("out_of_memory", None, None),
    ]
    assert not list(tmp_path.iterdir())


def test_an_assert_without_its_fault_is_still_reported(tmp_path):
    (tmp_path / "job.log").write_text(replace(FAULT, assertion="row 9").assert_line() + "\n")
    first = kdump("diagnose", tmp_path).out.splitlines()[0]
    assert (first.startswith("A kernel failed its own assertion"), first.endswith("row 9")) == (True, True)


def test_one_fault_of_any_run_by_its_id(lake):
    query = "select fault_id from faults where run_id = '2026-01-06'"
    [[fault_id]] = [row.values() for row in kdump("sql", query, "--lake", lake, "--format", "json").json]
    _, row = kdump("diagnose", "--fault", fault_id, "--lake", lake, "--format", "csv").out.splitlines()
    assert row.startswith(f"2026-01-06,add,{fault_id},")


def test_no_fault_says_what_was_read():
    result = kdump("diagnose", "-", stdin="all passed\n")
    assert (result.status, result.out.partition(". ")[0]) == (
        0,
        "No device fault found in stdin (0 of 1 files recognised)",
    )


@pytest.mark.parametrize("command", [("diagnose", "nope"), ("export", "fault", "nope", "out")])
def test_an_unknown_run_is_one_line(lake, command):
    result = kdump(*command, "--lake", lake)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert "'nope'" in result.err


def test_export_writes_a_folder_from_the_lake_alone(lake, tmp_path):
    result = kdump("export", "fault", tmp_path, "--lake", lake)
    [folder] = tmp_path.iterdir()
    assert (result.status, result.out) == (0, f"{folder}\n")
    operator = json.loads((folder / "operator.json").read_text())
    assert (operator["op_type"], operator["tiling_data"], operator["inputs"][0]["shape"]) == ("Add", "01020304", [2, 2])
    saved = np.load(folder / operator["inputs"][0]["file"])
    assert (saved.dtype, saved.shape, saved.tobytes()) == (INPUT.dtype, INPUT.shape, INPUT.tobytes())
    assert "nonfinite_input" in (folder / "diagnosis.md").read_text()
    assert FAULT.failure() in (folder / "errors.log").read_text()
    assert "<exception_print>CURRENT_PC=0x12c0c01004e8" in (folder / "firmware.log").read_text()
    assert "0x12c0c0400000" in (folder / "graph_memory.csv").read_text()
