"""Keys, the first NaN, and tensors from night to night."""

import numpy as np
import pytest

from support.rows import session_of
from support.tensors import session_with, tensor

NAN, INF = np.nan, np.inf


def keys(*rows):
    session = session_of(tensors=[{"tensor_id": f"{number:02}", **row} for number, row in enumerate(rows)])
    return [key for (key,) in session.sql("select tensor_key from tensors order by tensor_id").fetchall()]


def test_operator_keys_ignore_what_changes_between_nights():
    def night(run_id, devices, task_id, model_name):
        return [
            {"run_id": run_id, "origin": "operator_dump", "op_name": "a/b", "role": "output", "slot": 0, "step": 2}
            | {"device_id": device, "task_id": task_id - time, "dumped_at": time, "model_name": model_name}
            for device in devices
            for time in (20, 10)
        ]

    found = keys(
        *night("a", (0, 1), 50, "ge_default_20260101120000_1"), *night("b", (4, 6), 90, "ge_default_20260102130000_1")
    )
    assert found[:4] == found[4:]
    assert found[:3] == [
        f"{device}ge_default_1/step2/a_b/output0#{n}" for device, n in (("", 1), ("", 0), ("device1/", 1))
    ]


def test_an_exception_dump_or_statistics_do_not_renumber_a_dump():
    rows = [
        {"op_name": "op", "role": "input", "slot": 0, "origin": origin}
        for origin in ("statistics", "exception_dump", "operator_dump")
    ]
    assert keys(*rows) == ["op/input0#1", "exception/op/input0#0", "op/input0#0"]


def kernel(core_id, block_idx, byte_offset=0, folder="20260101000000"):
    return {"origin": "kernel_dump", "core_type": "aiv", "desc_id": 5, "source": f"{folder}/aiv_{core_id}.bin"} | {
        "core_id": core_id, "block_idx": block_idx, "byte_offset": byte_offset,
    }  # fmt: skip


def test_kernel_keys_follow_the_block_and_count_across_files():
    found = keys(
        kernel(7, 1, 200), kernel(7, 1, 100), kernel(3, 0), kernel(2, 1, folder="20260101000005"), kernel(4, None)
    )
    assert found == [
        f"aiv/{place}/desc5#{n}"
        for place, n in (("block1", 1), ("block1", 0), ("block0", 0), ("block1", 2), ("core4", 0))
    ]


def test_blocks_that_all_claim_to_be_the_first_go_by_core():
    assert keys(kernel(10, 0), kernel(9, 0)) == ["aiv/block0/desc5#1", "aiv/block0/desc5#0"]


def operator(case_name, name, inputs, output, dtype=np.float32):
    for slot, values in enumerate(inputs):
        yield tensor(np.array(values, dtype), name, "input", slot, case_name=case_name)
    yield tensor(np.array(output, dtype), name, case_name=case_name)


def test_first_nonfinite():
    session = session_with(
        *operator("masked", "fill", [[0, 1]], [0, -INF]),
        *operator("masked", "add", [[1, 1], [0, -INF]], [1, -INF]),
        *operator("masked", "softmax", [[1, -INF]], [1, 0]),
        *operator("masked", "div", [[1, 0]], [1, NAN]),
        *operator("masked", "next", [[1, NAN]], [NAN, NAN]),
        *operator("log of 0", "log", [[1, 0]], [0, -INF]),
        *operator("log of 0", "mul", [[0, -INF], [0, 0]], [0, NAN]),
        *operator("masked row", "softmax", [[-INF, -INF]], [NAN, NAN]),
        *operator("fed", "relu", [[INF, 1]], [INF, 1]),
        *operator("only a mask", "add", [[0, -INF]], [0, -INF]),
        *operator("clamped", "add", [[0, -65504]], [0, -65504], np.float16),
        *operator("clamped", "matmul", [[300, 300]], [1, 65504], np.float16),
        *operator("sound", "add", [[1]], [2]),
        tensor(None, "norm", case_name="statistics", origin="statistics", dtype="float32", numel=4, nan_count=1),
    )
    query = "select case_name, kind, op_name, cause, first_bad_idx, may_be_mask from first_nonfinite order by all"
    assert session.sql(query).fetchall() == [
        ("clamped", "saturation", "matmul", "made", 1, False),
        ("fed", "nonfinite", "relu", "received", 0, False),
        ("log of 0", "nonfinite", "log", "made", 1, False),
        ("masked", "nonfinite", "div", "made", 1, False),
        ("masked row", "nonfinite", "softmax", "made", 0, False),
        ("only a mask", "nonfinite", "add", "received", 1, True),
        ("statistics", "nonfinite", "norm", None, None, False),
    ]


def test_an_overflow_blames_the_earliest_dump_of_its_task_in_its_folder():
    task = {"stream_id": 2, "task_id": 7}
    session = session_with(
        *(
            tensor([1], name, source=f"{folder}/{name}", **task)
            for folder, name in (("0", "other"), ("1", "mul"), ("1", "later"))
        ),
        overflows=[{"run_id": "a", "source": "1/Opdebug", "unit": "aiv", "status": 32, **task}],
    )
    assert session.sql("select kind, op_name, detail from first_nonfinite").fetchall() == [
        ("overflow", "mul", "aiv: status 0x20")
    ]


def test_tensor_history_skips_nights_without_the_tensor_and_other_series():
    session = session_with(
        *(tensor([3, 4], run_id="n1"), tensor([1], "other", run_id="n2"), tensor([3, 4], run_id="n3")),
        *(tensor([0, 0], run_id="branch"), tensor([3, 5], run_id="n4")),
        runs=[
            {"run_id": run_id, "series": "dev" * (run_id == "branch")} for run_id in ("n1", "n2", "n3", "branch", "n4")
        ],
    )
    query = "select run_id, previous_run_id, is_changed, estimated_change from tensor_history where op_name = 'op'"
    assert session.sql(f"{query} order by 1").fetchall() == [
        ("branch", None, None, None),
        ("n1", None, None, None),
        ("n3", "n1", False, 0),
        ("n4", "n3", True, pytest.approx(0.2)),
    ]


def test_nondeterminism():
    nights = {
        "atomic": [(1, 5), (1, 5.00001), (1, 5), (1, 5)],
        "random inputs": [(1, 2), (2, 4), (3, 6), (4, 8)],
        "steady": [(1, 2)] * 4,
        "changed once": [(1, 2), (1, 2), (1, 3), (1, 3)],
        "inputs unknown": [(None, 5), (None, 5.00001), (None, 5.00002), (None, 5.00003)],
        "unknown and random": [(None, 1), (None, 7), (None, 3), (None, 9)],
    }
    tensors = [
        tensor([value], name, role, run_id=f"n{night}")
        for name, values in nights.items()
        for night, pair in enumerate(values)
        for role, value in zip(("input", "output"), pair, strict=True)
        if value is not None
    ]
    query = "select op_name, inputs_equal, digest_count, run_ids from nondeterminism order by 1"
    runs = ["n0", "n1", "n2", "n3"]
    assert session_with(*tensors).sql(query).fetchall() == [
        ("atomic", True, 2, runs),
        ("inputs unknown", None, 4, runs),
    ]
    assert session_with(*tensors, runs=[{"run_id": run, "commit_sha": run} for run in runs]).rows(query) == []
