"""Register fields, the faulting pc and base kernel names, from hand-written rows."""

import pytest

from support.rows import session_of

START = 0x1240C0018874
RECORDS = {
    "stars_mte": {
        "error_bits": [23],
        "pc_current": 0x1240C00188EC,
        "mte_error_info": 0x6206000034,
        "vec_error_info": 9,
    },
    "high_bits": {"error_bits": [23], "pc_current": 0x1240C00D88EC, "mte_error_info": 0x6203002A34},
    "lowest_word": {
        "error_bits": [33, 78, 126],
        "mte_error_info": 0x6200000030,
        "ccu_error_info": 1,
        "cube_error_info": 2,
    },
    "unit_order": {"error_bits": [4, 23], "ccu_error_info": 0x62 << 23 | 0x31, "mte_error_info": 0x6200000030},
    "cube": {"error_bits": [12], "cube_error_info": 0x62 << 24 | 3 << 8 | 0x32},
    "fixp": {"error_bits": [100], "fixp_error0": 0x33, "fixp_error1": 0x62},
    "fetch": {"error_bits": [0, 20], "ifu_error_info": 3 << 48 | 0x1003, "biu_error_info": 0xFF00001234},
    "no_bit": {"error_bits": [], "mte_error_info": 0x6206000034},
    "reported": {"error_bits": [23], "mte_error_info": 0x6206000034, "reported_pc": START + 8},
    "by_runtime": {"error_bits": [23], "mte_error_info": 0x6206000034, "stream_id": 2, "task_id": 5},
    "far": {"error_bits": [23], "mte_error_info": 0xF006000034},
    "crosses_mib": {"error_bits": [], "pc_start": 0x1240C00FFFF0, "pc_current": 0x1240C0100010},
    "v1_vec": {
        "generation": "v1",
        "error_bits": [53],
        "pc_start": 0x1000108080110000,
        "pc_current": 0x1080801100E0,
        "vec_error_info": 0x3740128,
    },
    "v1_ahead": {
        "generation": "v1",
        "error_bits": [4],
        "pc_start": 0x1000,
        "pc_current": 0x1404,
        "ccu_error_info": 0x2FE,
    },
    "950_su": {"generation": "950", "error_bits": [263], "su_error_info": [0xAB6234, 5]},
    "950_vec": {"generation": "950", "error_bits": [340], "vec_error_info": 0x6234},
    "9201_second": {
        "generation": "9201",
        "error_bits": [263],
        "task_id": 1,
        "second_task_id": 2,
        "second_pc_start": START + 4,
        "is_concurrent": True,
    },
    "9201_first": {"generation": "9201", "error_bits": [95], "task_id": 1, "second_task_id": 2, "is_concurrent": True},
}


@pytest.fixture(scope="module")
def session():
    usual = {
        "origin": "host",
        "generation": "stars",
        "pid": 1,
        "core_id": 0,
        "pc_start": START,
        "pc_current": START + 0x78,
    }
    stated = {
        "clue": "error_pc",
        "pid": 1,
        "stream_id": 2,
        "task_id": 5,
        "core_id": 0,
        "address": 0x5000,
        "pc_offset": 64,
    }
    return session_of(
        aic_errors=[{"run_id": name, **usual, **record} for name, record in RECORDS.items()],
        fault_clues=[{"run_id": "by_runtime", **stated}],
    )


@pytest.fixture(scope="module")
def cores(session):
    return {row["run_id"]: row for row in session.rows("from core_errors")}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("stars_mte", {"error_pc": 0x1240C00188D0, "pc_offset": 0x78, "error_offset": 0x5C, "is_error_pc_sound": True}),
        ("stars_mte", {"mte_error_type": 6, "mte_error": "write bus fault", "vec_address": None}),
        ("high_bits", {"error_pc": 0x1240C00D88D0, "mte_error": "read of an unmapped address", "mte_address": 0x540}),
        ("lowest_word", {"error_pc": 0x1240C00188C0, "error_units": ["CCU", "CUBE", "MTE"], "mte_error": None}),
        ("unit_order", {"error_pc": 0x1240C00188C4}),
        ("cube", {"error_pc": 0x1240C00188C8, "cube_address": 3 << 9}),
        ("fixp", {"error_pc": 0x1240C00188CC}),
        ("fetch", {"error_pc_from": "current", "ifu_error_type": 3, "ifu_address": 0x1000, "biu_address": 0x1234}),
        ("no_bit", {"error_pc": START + 0x78, "error_pc_from": "current", "mte_error_type": None}),
        ("reported", {"error_offset": 8, "error_pc_from": "reported"}),
        ("by_runtime", {"error_pc": 0x5000, "error_offset": 64, "error_pc_from": "reported"}),
        ("far", {"error_pc": 0x1240C003C0D0, "is_error_pc_sound": False}),
        ("crosses_mib", {"pc_offset": 0x20}),
        ("v1_vec", {"pc_offset": 0xE0, "error_offset": 0xA0, "vec_address": 0x6E80, "vec_repeat": 1}),
        ("v1_ahead", {"error_offset": 0x3F8, "ccu_address": 16}),
        ("950_su", {"error_pc": 0x1240C00188D0, "error_pc_from": "register"}),
        ("950_vec", {"error_pc_from": "current", "vec_address": None}),
        ("9201_second", {"task_id": 2, "pc_offset": 0x74}),
        ("9201_first", {"task_id": 1, "pc_offset": 0x78}),
    ],
)
def test_decoded(cores, name, expected):
    assert {column: cores[name][column] for column in expected} == expected


@pytest.mark.parametrize(
    ("name", "base"),
    [
        (f"Add_{'0f' * 16}_high_performance_210000000", "Add"),
        (f"Attention_{'0f' * 16}_10000000000220130943_mix_aiv", "Attention"),
        (f"te_gatherv2_{'0f' * 32}_1__kernel0", "te_gatherv2"),
        ("Combine_ND_ND_BF16_high_precision_10000", "Combine"),
        ("-1_0_1_trans_Cast_17_tvmbin", "trans_Cast"),
        ("0_412_Default/net/Gather-op731", "Default/net/Gather"),
        ("_update_kernel_0", "_update_kernel"),
        ("_Z6matmulPfS_", "_Z6matmulPfS_"),
        ("Conv2D", "Conv2D"),
    ],
)
def test_base_kernel(session, name, base):
    assert session.sql("select internal.base_kernel($name)", {"name": name}).fetchall() == [(base,)]
