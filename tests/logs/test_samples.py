"""Real logs and consoles, against what was counted in them independently."""

import json
from collections import Counter, defaultdict
from functools import cache

import pytest

from kdump_etl.decoders.formats.cann_log import blocks
from support.logs import having, read_log, same_rows, take_no_line_as_plain
from support.rows import decode_bytes

LOGS = [
    "2020-09_910_training",
    "2020-12_310_host_and_device",
    "2021-03_inference_zero_copy",
    "2023-01_scraps_no_core_record",
    "2023-07_910_asys_aic_info",
    "2024-03_910b_firmware_trace",
    "2024-07_fftsplus_frees_only",
    "2025-04_910b_eight_cores",
    "2025-05_910b_asys_assert",
]
CONSOLES = [
    "acl_harness_950.log",
    "actions_pytest_assert_910b.log",
    "dumptensor_no_fault.log",
    "ggml_two_launches_310p.log",
    "mindspore_banner_910.log",
    "newest_wording_910c.log",
    "oom_two_forms.log",
    "ray_timeout_910b.log",
    "torch_rank_prefix_910b.log",
    "vllm_workers_interleaved_910b.log",
]


@cache
def decoded(folder):
    tables = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.name != "device_info.txt":
            found = decode_bytes(path.read_bytes(), path.relative_to(folder).as_posix(), log_level="debug")
            tables["kinds"].append(found.pop("kind"))
            for name, rows in found.items():
                tables[name] += rows
    return tables


@pytest.fixture
def sample(shared):
    return lambda prefix: decoded(next((shared / "samples/logs").glob(f"{prefix}*")))


def distinct(rows, *names):
    found = sorted({tuple(row[name] for name in names) for row in rows if None not in map(row.get, names)})
    return [values[0] if len(names) == 1 else list(values) for values in found]


@pytest.mark.parametrize("name", LOGS)
def test_real_logs_give_their_counts(shared, sample, name):
    expected, tables = json.loads((shared / "samples/logs/expected.json").read_text())[name], sample(name)
    cores, failures = tables["aic_errors"], tables["task_failures"]
    events = Counter(row["event"] for row in tables["memory_events"])
    found = {
        "core_errors": len(distinct(cores, "core_id")),
        "error_codes": [hex(code) for code in distinct(cores, "error_code")],
        "devices": distinct(failures, "device_id"),
        "kernel_names": distinct(failures, "kernel_name"),
        "stream_task": distinct(failures or cores, "stream_id", "task_id"),
        "oom": events["oom"] > 0,
        "func_names": distinct(failures, "func_name"),
        "core_ids": distinct(cores, "core_id"),
        "host_core_records": len(having(cores, origin="host")),
        "firmware_core_records": len(having(cores, origin="firmware")),
        "pc_start_current": [list(map(hex, pair)) for pair in distinct(cores, "pc_start", "pc_current")],
        "api_codes": list(map(int, distinct(having(tables["error_codes"], kind="api"), "code"))),
        "alloc_lines": events["alloc"],
        "free_lines": events["free"],
        "aic_info": [
            {"node_name": op_name, "node_type": op_type}
            | {
                f"{role}s": len(distinct(having(tables["operator_args"], op_name=op_name, role=role), "slot"))
                for role in ("input", "output")
            }
            for op_name, op_type in distinct(tables["operators"], "op_name", "op_type")
        ],
        "log_files": tables["kinds"].count("cann_log"),
        "lines": sum(row["line_count"] for row in tables["log_lines"]),
        "note": expected["note"],
    }
    assert found == expected
    assert tables["problems"] == []


@pytest.mark.parametrize("name", CONSOLES)
def test_consoles_give_their_counts(shared, name):
    expected = json.loads((shared / "cases/console/expected.json").read_text())[name]
    tables = decode_bytes((shared / "cases/console" / name).read_bytes())
    cores, failures, shortages = tables["aic_errors"], tables["task_failures"], tables["memory_events"]
    assert expected == {
        "core_errors": len(distinct(cores, "chip_id", "serial_no", "core_type", "core_id")),
        "error_codes": [hex(code) for code in distinct(cores, "error_code")],
        "devices": distinct(failures + shortages, "device_id"),
        "kernel_names": distinct(failures, "kernel_name"),
        "stream_task": distinct(failures, "stream_id", "task_id"),
        "oom": bool(having(shortages, event="oom")),
        "note": expected["note"],
    }
    assert not having(tables["problems"], code="cut_record")


def test_interleaved_workers_keep_their_own_process(shared):
    tables = decode_bytes((shared / "cases/console/vllm_workers_interleaved_910b.log").read_bytes())
    assert distinct(tables["aic_errors"], "pid", "chip_id") == [[7310, 0], [7311, 1]]
    assert distinct(tables["task_failures"], "pid", "task_id") == [[7310, 20417], [7311, 20422]]
    assert all(row["fixp_error0"] == row["mte_error_info"] & 0xFFFFFFFF for row in tables["aic_errors"])


def test_firmware_states_its_task_process_and_faulting_pc(sample):
    cores = sample("2024-03")["aic_errors"]
    assert {(tuple(row["error_bits"]), row["pid"], row["core_type"]) for row in cores} == {((23, 78), 17990, "aiv")}
    assert Counter(row["reported_pc"] for row in cores) == {0x1240C00188D0: 6, 0x1240C00188E0: 4}


def test_the_operator_of_2023(sample):
    tables = sample("2023-07")
    blocks = having(tables["operators"], record="aic_info")
    assert [(row["block_dim"], row["is_tiling_cut"], row["tiling_data"][:1]) for row in blocks] == [
        (32, True, b"\4")
    ] * 2
    assert all(row["kernel_name"].startswith("te_gatherv2_") and b"\n" in row["raw_attributes"] for row in blocks)
    before, after = (
        dict(distinct(having(tables["operator_args"], role=role, task_id=6), "slot", "value"))
        for role in ("arg_before", "arg_after")
    )
    assert (len(before), sum(before[slot] != after[slot] for slot in before)) == (42, 27)
    compiled = having(tables["operators"], record="compile")[1]
    assert json.loads(compiled["attributes"])["batch_dims"] == 0
    tensors = having(tables["operator_args"], record="compile", operator_no=compiled["operator_no"])
    assert [row["shape"] for row in tensors] == [[-1], [2], [1], [2]]
    assert having(tables["operators"], kernel_name=compiled["kernel_name"], module="impl.dynamic.gather_v2")


def test_the_bundle_of_2025(sample):
    tables = sample("2025-05")
    words = [
        distinct(having(tables["operator_args"], role=role), "slot", "value") for role in ("arg_before", "arg_after")
    ]
    assert words[0] == words[1] and len(words[0]) == 35
    assert [(row["is_assert"], "Index 100000000" in row["message"]) for row in tables["prints"]] == [(True, True)]
    assert len(having(tables["fault_clues"], clue="firmware_task")) == 19
    assert distinct(having(tables["fault_clues"], clue="assert"), "pid", "stream_id", "task_id") == [[155320, 2, 1]]
    assert [(row["event"], row["pid"]) for row in tables["memory_events"] if row["address"]] == [
        ("page_fault", 22323),
        ("page_fault", 23031),
    ]
    assert {fact["value"][:16] for fact in having(tables["run_facts"], name="first_log_time")} == {"2025-05-08T09:56"}


def test_dumped_tensors_take_their_role_from_the_type_line(sample):
    dumped = having(sample("2025-04")["operator_args"], record="dump")
    assert [(row["role"], row["slot"], row["arg_index"], row["size_bytes"]) for row in dumped] == [
        ("input", 0, 0, 32768),
        ("input", 1, 1, 32768),
        ("output", 0, 2, 32768),
        ("workspace", 0, 3, 0),
        ("tiling", 0, 4, 16),
    ]


def test_graph_addresses_and_zero_copy(sample):
    events = sample("2021-03")["memory_events"]
    assert len(distinct(having(events, event="graph_tensor", op_name="trans_TransData_170"), "role", "address")) == 2
    assert [0x108041406A00, 0x108080180000] in distinct(having(events, event="zero_copy"), "address", "other_address")


@pytest.mark.parametrize("name", ["plog-370_20230713074107861.log", "plog-10043_*", "host-0_*", "device-0_202505*"])
def test_columns_give_the_rows_that_single_lines_give(shared, monkeypatch, name):
    data = next((shared / "samples/logs").rglob(name)).read_bytes()
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 200_000)
    sifted = read_log(data, log_level="info")
    take_no_line_as_plain(monkeypatch)
    assert same_rows(sifted, read_log(data, log_level="info"))
