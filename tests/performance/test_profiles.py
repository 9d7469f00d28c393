"""Profiles through the lake: the real ones, and the ways in which two differ."""

import json
import shutil
from dataclasses import replace
from datetime import datetime

import pytest

from kdump_etl import Lake, ingest
from kdump_etl.output.kernel_diff import _net_worse
from support.cli import kdump
from synth.profiles import Launch, launch_table, write_profile

NIGHT = datetime(2026, 1, 1)
MATMUL, ADD, GATHER = Launch("MatMul", 100), Launch("Add", 10), Launch("GatherAiCore", 20, op_type="Gather")
REDUCE = Launch("hcom_allReduce__586_0_1", 500, task_type="HCCL")
USUAL = [MATMUL, ADD, GATHER] * 10 + [REDUCE]


def but(kernel, **changes):
    return [replace(launch, **changes) if launch == kernel else launch for launch in USUAL]


#: What a case launches on the second night, and the rows of `kernel_diff` that are not `same`.
CHANGES = {
    "slower": (but(MATMUL, duration_us=130), [("MatMul", 300, "slower", "slower kernel")]),
    "faster": (but(MATMUL, duration_us=70), [("MatMul", -300, "faster", "faster kernel")]),
    "noise": (but(MATMUL, duration_us=105), []),
    "warm-up": ([replace(MATMUL, duration_us=900), *USUAL[1:]], []),
    "launches": ([*USUAL, *[ADD] * 5], [("Add", 50, "slower", "more launches")]),
    "cast": ([*USUAL, Launch("aclnnCast_CastAiCore_Cast", 7, op_type="Cast")], [("aclnnCast", 7, "new", "new cast")]),
    "layout": ([*USUAL, Launch("trans_TransData_0", 7)], [("trans", 7, "new", "new layout change")]),
    "shapes": (
        but(ADD, shapes="16,64", duration_us=15),
        [("Add", 150, "new", "other shapes or types"), ("Add", -100, "gone", None)],
    ),
    "cpu": (but(ADD, task_type="AI_CPU", duration_us=90), [("Add", 800, "slower", "moved to the AI CPU")]),
    "renamed": (
        but(GATHER, name="GatherAiCpu", task_type="AI_CPU", duration_us=90),
        [("GatherAiCpu", 900, "new", "moved to the AI CPU"), ("GatherAiCore", -200, "gone", None)],
    ),
    "waiting": (but(ADD, wait_us=52), [("Add", 500, "slower", "more waiting")]),
    "group": (but(REDUCE, name="hcom_allReduce__868_0_1", duration_us=620), []),
    "straggler": (but(REDUCE, duration_us=2000), [("hcom", 1500, "slower", "more waiting")]),
    "steps": ([replace(launch, step=step) for step in (1, 2, 3) for launch in USUAL], []),
}


@pytest.fixture(scope="module")
def lake(tmp_path_factory, shared):
    folder = tmp_path_factory.mktemp("profiles")
    for case, (launches, _) in CHANGES.items():
        write_profile(folder / "a" / case, USUAL, NIGHT)
        write_profile(folder / "b" / case, launches, datetime(2026, 1, 2))
    write_profile(folder / "b/slower", USUAL, NIGHT, rank=1)

    sliced = folder / "odd/sliced/PROF_000001_20260101000000000_ABC/mindstudio_profiler_output"
    sliced.mkdir(parents=True)
    for name, launches in {"slice_0_1": USUAL[:10], "slice_1_1": USUAL[10:], "slice_1_2": USUAL[10:]}.items():
        (sliced / f"op_summary_{name}.csv").write_text(launch_table(launches, NIGHT, "op_summary"))
    samples = shared / "samples/profiles"
    shutil.copytree(next((samples / "torch_npu_both_tables").glob("*_pt")), folder / "odd/renamed/mine")
    shutil.copytree(samples / "msprof_board", folder / "odd/tasks", ignore=shutil.ignore_patterns("op_summary*"))
    for number in (0, 1):
        launch = folder / f"odd/op/OPPROF_20260101000000_XYZ/Add/{number}"
        launch.mkdir(parents=True)
        (launch / "OpBasicInfo_1.csv").write_text("Op Name,Op Type,Task Duration(us),Block Dim,\nAdd,vector,4.5,8,\n")
        cores = f"0,vector0,NA,0.{number}1,0.1,\n1,vector0,NA,0.{number}3,0.1,\n"
        heading = "block_id,sub_block_id,aic_time(us),aiv_vec_ratio,aiv_scalar_ratio,\n"
        (launch / "PipeUtilization_1.csv").write_text(heading + cores)
    real = [path for path in samples.iterdir() if path.is_dir()]
    ingest([folder / "a", folder / "b", folder / "odd", *real], folder / "lake", jobs=1)
    return folder / "lake"


def test_real_profiles_give_their_known_figures(lake, shared):
    query = """
        from profiles join (
            select run_id, arg_max(name, duration_us) as slowest, count(*) as rows from kernel_times group by all
        ) using (run_id)
    """
    profiles = {row["run_id"]: row for row in Lake(lake).sql(query).to_arrow_table().to_pylist()}
    for path in (shared / "samples/profiles").glob("*/expected.json"):
        expected, row = json.loads(path.read_text()), profiles[path.parent.name]
        expected |= expected.get("without_damaged_lines", {})
        assert row["launch_count"] == row["rows"] == expected["launches"]
        assert row["total_us"] == pytest.approx(expected["total_us"])
        assert row["slowest"] == expected["slowest"]["name"]
        assert row["communication_count"] == expected["communication_launches"]
        assert row["peak_allocated_bytes"] == expected.get("peak_allocated_bytes")
    assert (profiles["torch_npu_level1"]["rank"], profiles["torch_npu_level1"]["case_name"]) == (0, "")
    damage = Lake(lake).sql("select run_id, line_no from problems where severity <> 'info'").fetchall()
    assert damage == [("spreadsheet_saved", 17)]


def test_each_launch_counts_once_however_the_folders_are_kept(lake):
    query = "select split_part(source, '/', 1), count(*), max(aiv_vec_ratio) from kernel_times where run_id = 'odd'"
    found = {folder: rest for folder, *rest in Lake(lake).sql(query + " group by all").fetchall()}
    assert {folder: count for folder, (count, _) in found.items()} == {"sliced": 31, "renamed": 35, "tasks": 1, "op": 2}
    assert found["op"][1] == pytest.approx(0.12)


@pytest.fixture(scope="module")
def changed(lake):
    return Lake(lake).sql("from kernel_diff('a', 'b') where status <> 'same'").to_arrow_table().to_pylist()


@pytest.mark.parametrize("case", CHANGES)
def test_kernel_diff_tells_the_causes_apart(changed, case):
    rows = [row for row in changed if row["case_name"] == case]
    found = [(row["name"].split("_")[0], round(row["added_us"]), row["status"], row["cause"]) for row in rows]
    assert found == CHANGES[case][1]


def test_the_command_blames_a_kernel_and_says_what_it_left_out(lake):
    result = kdump("diff", "--kernels", "a", "b", "--case", "slow*", "--lake", lake)
    assert "Most to blame: MatMul (slower kernel), with 100% of the added time." in result.out
    assert "Not compared: only b has a profile of slower rank 1." in result.out


def test_one_real_step_profiled_twice_has_no_slower_kernel(shared, tmp_path):
    level0, level1 = (shared / f"samples/profiles/torch_npu_level{level}" for level in (0, 1))
    rows = kdump("diff", "--kernels", level0, level1, "--format", "json", "--lake", tmp_path / "none").json
    assert (len(rows) > 70, {row["status"] for row in rows if not row["is_communication"]}) == (True, {"same"})


def test_a_run_with_no_profile_is_refused_with_advice(lake, tmp_path):
    (tmp_path / "notes.txt").write_text("nothing")
    result = kdump("diff", "--kernels", tmp_path, lake.parent / "a/cpu", "--lake", lake)
    assert (result.status, "holds no profiled launch" in result.err) == (2, True)


def test_launches_are_in_the_trace(lake):
    events = kdump("export", "trace", "torch_npu_both_tables", "--lake", lake).json["traceEvents"]
    kernels = [event for event in events if event.get("cat") == "kernel"]
    assert [(event["ts"], event["dur"]) for event in kernels[:2]] == [(0, 6.7), (176.3, 2.7)]
    assert (len(kernels), kernels[0]["args"]["input_shapes"]) == (35, "32,1024;1024,1024;1024")


def test_the_command_does_not_blame_a_kernel_for_replacing_another():
    added = {"new": 3600, "slower": 700, "gone": -3600}
    rows = [{"status": status, "added_us": us} for status, us in added.items()]
    assert _net_worse(rows) == [rows[1]]
