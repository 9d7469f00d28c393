import struct

import numpy as np

from support.dumps import codes, counting, decoded, documented_bytes, pick
from support.rows import session_of
from synth.nano import dbg_file, listed, nano_dump, sized, task, tensor_lists, tlv
from synth.operator import tensor, tiled

TASKS = [task(40, "Conv2D", "net/conv"), task(41, "Relu", "net/relu", task_type=1)]


def test_the_documented_file(shared):
    data = documented_bytes(shared / "formats/model-dbg.md", "Example, 130 bytes")
    tables = decoded(data, "anything")
    assert (len(data), tables["kind"], codes(tables)) == (130, "model_dbg", [])
    columns = ("model_name", "op_name", "op_type", "task_id", "task_type", "block_dim", "is_multiop", "total_bytes")
    assert pick(tables["model_ops"], *columns, "inputs") == [("m", "a", "Add", 0, "aicore", 1, False, 0, [])]


def test_every_tag():
    output = tensor(tiled(counting(1, 3, 2, 2, dtype=np.float16), "NC1HWC0"), original_op=("conv", 1), address=0x400)
    tags = [
        tlv(2, sized("conv") + sized("激活")),
        tlv(3, "2"),
        tensor_lists([counting()], [output]),
        tlv(6, listed([struct.pack("<iQQI", 0, 0, 512, 0)])),
        tlv(7, listed([struct.pack("<BQQI", 0, 0, 2134016, 0)])),
        tlv(8, listed([struct.pack("<5QI", 1, 2, 3, 4, 10, 0)])),
        tlv(99, "a later tag"),
    ]
    data = dbg_file("tiny", [task(40, "Conv2D", "fused", b"".join(tags), task_type=5)])
    data += tlv(2, struct.pack("<IIQQQIQI", 1, 9, 0xA, 0xB, 0xC, 2, 0xD, 0)) + tlv(3, "dump/0/") + tlv(99, "later")
    tables = decoded(data)
    (row,) = tables["model_ops"]
    assert not codes(tables)
    assert row == row | {
        "task_type": "dsa",
        "logic_stream_id": 1,
        "original_op_names": ["conv", "激活"],
        "l1_fusion_subgraph": "2",
        "workspaces": [{"type_code": 0, "address": 0, "size_bytes": 512}],
        "buffers": [{"type_code": 0, "address": 0, "size_bytes": 2134016}],
        "dump_dir": "dump/0/",
    }
    assert [row[f"{use}_bytes"] for use in ("input", "output", "weight", "workspace", "total")] == [1, 2, 3, 4, 10]
    assert list(row["load_state"].values()) == [True, 9, 0xA, 0xB, 0xC, 2, 0xD]
    assert pick(row["inputs"], "dtype", "shape", "size_bytes", "address_type") == [("float32", [], 4, "working_memory")]
    assert pick(row["outputs"], "dtype", "format", "shape", "original_shape", "address") == [
        ("float16", "NC1HWC0", [1, 1, 2, 2, 16], [1, 3, 2, 2], 0x400)
    ]
    assert pick(row["outputs"], "original_op_name", "original_slot", "original_format") == [("conv", 1, "NCHW")]


def test_a_wrong_count_is_reported_and_every_task_kept():
    for count in (9, 1):
        tables = decoded(dbg_file("tiny", TASKS, count=count))
        assert (pick(tables["model_ops"], "task_id"), codes(tables)) == ([40, 41], ["malformed"])


def test_a_cut_file_gives_its_whole_tasks():
    tables = decoded(dbg_file("tiny", TASKS)[:-3])
    assert (pick(tables["model_ops"], "op_name"), codes(tables)) == (["net/conv"], ["truncated"])


def test_damage_inside_a_task_costs_only_its_rest():
    tables = decoded(dbg_file("tiny", [task(39, "Add", "add", tlv(4, listed([b"short"]))), *TASKS]))
    assert pick(tables["model_ops"], "op_name", "inputs") == [("add", None), ("net/conv", []), ("net/relu", [])]
    assert codes(tables) == ["malformed"]


def test_tasks_join_to_nano_dumps_and_failures():
    dump = decoded(nano_dump([counting(2)]), "20260101020000/0/tiny/1/0/Relu.net_relu.41.0.1767232800000000")
    session = session_of(
        model_ops=decoded(dbg_file("tiny", TASKS))["model_ops"],
        tensors=dump["tensors"],
        task_failures=[{"task_id": 40}],
    )
    query = "select model_ops.op_name from model_ops join {} using (run_id, task_id)"
    assert session.sql(query.format("tensors")).fetchall() == [("net/relu",)]
    assert session.sql(query.format("task_failures")).fetchall() == [("net/conv",)]
