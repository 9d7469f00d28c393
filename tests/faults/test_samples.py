"""The real logs and the console cases, through SQL on a lake."""

import json

import pytest

from kdump_etl import ingest
from kdump_etl.answers.diagnosis.model import explain
from kdump_etl.derive.opening import open_session
from kdump_etl.output.diagnosis.rendering import to_text

OBSERVED = {
    "core_errors": "select count(*) from core_errors",
    "error_codes": "select list(distinct printf('0x%x', error_code)) from core_errors",
    "core_ids": "select list(core_id) from core_errors",
    "pc_start_current": "select list(distinct [printf('0x%x', pc_start), printf('0x%x', pc_current)]) from core_errors",
    "devices": "select list(distinct device_id) from"
    " (select run_id, device_id from faults union select run_id, device_id from memory_events where event = 'oom')",
    "kernel_names": "select list(kernel_name) from faults",
    "func_names": "select list(func_name) from faults",
    "stream_task": "select list([stream_id, task_id]) from faults",
    "oom": "select count(*) filter (event = 'oom') > 0 from memory_events",
    "alloc_lines": "select count(*) from allocations",
    "free_lines": "select coalesce(sum(free_count), 0) from memory_peaks",
}


@pytest.fixture(scope="module")
def expected(shared):
    folders = (shared / "samples" / "logs", shared / "cases" / "console")
    return {
        folder / name: facts
        for folder in folders
        for name, facts in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items()
    }


@pytest.fixture(scope="module")
def session(expected, tmp_path_factory):
    lake = tmp_path_factory.mktemp("samples") / "lake"
    ingest(list(expected), lake)
    return open_session(lake)


def select(session, run, columns, view):
    query = f"select {columns} from {view} where starts_with(run_id, $run) order by all"
    return [row if len(row) > 1 else row[0] for row in session.sql(query, {"run": run}).fetchall()]


@pytest.mark.parametrize("key", OBSERVED)
def test_every_case_gives_its_expected_values(session, expected, key):
    def plain(value):
        return sorted(item for item in value or [] if item is not None) if isinstance(value, list | None) else value

    wanted = {path.name: plain(facts[key]) for path, facts in expected.items() if key in facts}
    query = f"{OBSERVED[key]} where run_id = $run"
    assert {run: plain(session.sql(query, {"run": run}).fetchall()[0][0]) for run in wanted} == wanted


def test_only_the_causes_in_the_notes_are_found(session):
    assert select(session, "", "run_id[:7], finding", "findings") == [
        ("2023-07", "args_overwritten"),
        ("2025-05", "kernel_assert"),
        ("actions", "kernel_assert"),
        ("ray_tim", "timeout"),
    ]
    assert select(session, "", "run_id[:4], task_id", "(from faults where is_stale or not is_first)") == [("ggml", 58)]


@pytest.mark.parametrize(
    ("run", "columns", "view", "rows"),
    [
        ("2020-09", "[it.placement for it in tensors]", "fault_links", [["inside"] * 3]),
        ("2020-12", "origins, core_count", "faults", [(["firmware", "host"], 2)]),
        ("2021-03", "[it.placement for it in tensors]", "fault_links", [["inside"] * 2]),
        ("2021-03", "error_bits, error_offset", "core_errors", [([53], 0xA0)]),
        ("2023-07", "[it.placement for it in tensors]", "fault_links", [["inside", "host", "host", "inside"]]),
        ("2023-07", "op_name, block_dim, octet_length(tiling_data)", "fault_links", [("GatherV2", 32, 224)]),
        ("2023-07", "contains(detail, '27 of 42')", "findings", [True]),
        ("2023-07", "pc_offset, error_offset", "core_errors", [(0x3D2C, 0x3D08)]),
        ("2025-04", "[it.placement for it in tensors if it.role = 'workspace']", "fault_links", [["unused"]]),
        ("2025-05", "kind, pid", "faults", [("trap", 155320)]),
        ("2025-05", "tensors[4].role, tensors[4].size_bytes", "fault_links", [("workspace", 76801)]),
        ("acl", "core_type, core_id, error_bits", "core_errors", [("aic", 0, [95]), ("aiv", 0, []), ("aiv", 1, [])]),
        ("actions", "case_name", "faults", ["tests/ops/test_row_pick.py::test_rows[fp16-512]"]),
        ("actions", "case_name", "fault_echoes", ["tests/ops/test_row_sum.py::test_sum[fp16]"]),
        ("actions", "confidence, len(evidence)", "findings", [("certain", 2)]),
        ("ggml", "task_id, core_count, pc_offset", "faults", [(57, 5, 0x4F0), (58, 2, 0x4F0)]),
        ("newest", "device_id, chip_id, die_id", "faults", [(5, 2, 1)]),
        ("torch", "device_id, chip_id, error_bits", "faults", [(0, 5, [23, 78])]),
        ("vllm", "chip_id, base_kernel", "faults", [(0, "_state_update_kernel"), (1, "_gate_scatter_kernel")]),
    ],
)
def test_notes(session, run, columns, view, rows):
    assert select(session, run, columns, view) == rows


def test_firmware_states_the_faulting_pc_of_each_core(session):
    assert select(session, "2024-03", "error_pc", "core_errors") == [0x1240C00188D0] * 6 + [0x1240C00188E0] * 4


@pytest.mark.parametrize(("run", "blocks"), [("2021-03", 66), ("2023-07", 15)])
def test_blocks_live_at_the_fault(session, run, blocks):
    live = "(from allocations join faults using (run_id) where logged_at between allocated_at and freed_at)"
    assert select(session, run, "count(*)", live) == [blocks]


def test_a_diagnosis_opens_with_the_cause(session):
    first, _, *rest = to_text(explain(session, "2025-05_910b_asys_assert")).splitlines()
    assert first.startswith("Kernel GatherV3 failed its own assertion: gather_v3_base.h:137: ")
    assert "argument words" not in "".join(rest)  # They were compared, and are equal.
    assert [one.cause for one in explain(session, "oom_two_forms.log")] == [
        "Device 6 ran out of memory on a request for 1.0 GiB.",
        "Device 2 ran out of memory on a request for 896.0 MiB.",
    ]
