"""Operator blocks, argument words, dump lines, compile parameters and kernel JSON."""
# ruff: noqa: E501  (A log line is easier to read whole.)

import json
import random

import pytest

from kdump_etl.decoders.messages import compiling
from support.logs import AT, cells, framed, having, read_log
from support.rows import decode_bytes
from synth.logs import Fault, HostLog, Tensor

NODE = "node_name:a/b, node_type:Add, stream_id:2, task_id:3, context_id:4294967295, thread_id:"
FAILURE = Fault("k", device_id=1, stream_id=2, task_id=3).failure()


def block(*texts, **header):
    return framed(*(f"[AIC_INFO] {text}" for text in texts), **{"level": "INFO", **header})


def test_a_block_links_its_tensors_and_words():
    fault = Fault("Add_ab_7", device_id=1, tiling_key=2**63 + 1, args=range(45))
    tensors = [
        Tensor("input", 0x10, 8, (2, 2)),
        Tensor("output", 0x20, 4, (), "DT_FLOAT"),
        Tensor("workspace", 0x30, 9),
    ]
    log = HostLog(5, AT).fault(fault).aic_info(fault, "a/b", "Add", tensors, tiling=b"\1\xff", args_before=range(45))
    tables = read_log(log.text())
    (operator,) = tables["operators"]
    assert cells([operator], "device_id", "kernel_name", "tiling_key", "tiling_data") == [
        (1, "Add_ab", 2**63 + 1, b"\1\xff")
    ]
    own = having(tables["operator_args"], operator_no=operator["operator_no"], op_name="a/b")
    assert cells(own[:3], "role", "shape", "dtype", "address", "size_bytes") == [
        ("input", [2, 2], "float16", 0x10, 8),
        ("output", [], "float32", 0x20, 4),
        ("workspace", None, None, 0x30, 9),
    ]
    after = having(tables["operator_args"], role="arg_after", record="args", task_id=fault.task_id)
    assert cells(own[3:], "slot", "value") == cells(after, "slot", "value") == list(enumerate(range(45)))


def test_blocks_of_two_threads_and_levels_stay_apart():
    text = block(NODE) + block(NODE, level="EVENT") + block(NODE.replace("a/b", "c"), tid=9)
    text += block("tiling_data:0x01 ") + block("tiling_data:0x01 ", level="EVENT") + block("tiling_data:0x02 ", tid=9)
    rows = read_log(text)["operators"]
    assert sorted(cells(rows, "op_name", "tiling_data", "context_id")) == [("a/b", b"\1", None)] * 2 + [
        ("c", b"\2", None)
    ]


@pytest.mark.parametrize(
    ("pieces", "data"),
    [
        ([r"\001 \0", r"00 \n\\\"a "], b'\1 \0 \n\\"a '),
        (["0x5a 0x", "28 0xff "], b"\x5a\x28\xff"),
        ([""], None),
    ],
)
def test_tiling_pieces_join_before_they_are_unescaped(pieces, data):
    text = block(NODE, *(f"tiling_data:{piece}" for piece in pieces))
    assert cells(read_log(text)["operators"], "tiling_data") == [data]


@pytest.mark.parametrize("shift", range(5))
def test_the_line_limit_drops_only_the_partial_token(shift):
    tiling = block("tiling_data:" + "0x7f " * 300, func="F" * shift + ":")[:1022]
    words = block("args before execute: " + "1234, " * 300, func="F" * shift + ":")[:1022]
    tables = read_log(f"{block(NODE)}{tiling}\n{words}\n")
    assert cells(tables["operators"], "tiling_data", "is_tiling_cut") == [(b"\x7f" * tiling.count("0x7f"), True)]
    assert cells(tables["operator_args"], "value") == [1234] * words.count("1234,")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("args before execute: 16, 0, 18446744073709551615, , addr:0xfff0", [(0, 16), (1, 0), (2, 2**64 - 1)]),
        ("args before execute: 0x10 0 , addr:0xfff0", [(0, 16), (1, 0)]),
        ("args(20 to 22) after execute:0x10, 0, .", [(20, 16), (21, 0)]),
        ("args(20 to 21) after execute:0x10, 0", [(20, 16), (21, 0)]),
        ("args before execute(20 to 21): 0x10 0 ", [(20, 16), (21, 0)]),
        ("after execute:args print end", []),
    ],
)
def test_argument_words(text, words):
    assert cells(read_log(block(text))["operator_args"], "slot", "value") == words


def test_old_addresses_null_addresses_and_workspace_lists():
    texts = [
        "input:0;shape:[4];format:ND;dtype:DT_BF16;addr:4096",
        "input:1;shape:[];format:ND;dtype:DT_INT32;addr:(nil)",
    ]
    rows = read_log(block(NODE, *texts, "workspace_bytes:[32,64]", "workspace_addrs:[0x10,0x20]"))["operator_args"]
    assert cells(rows, "role", "dtype", "address", "size_bytes") == [
        ("input", "bfloat16", 4096, None),
        ("input", "int32", 0, None),
        ("workspace", None, 0x10, 32),
        ("workspace", None, 0x20, 64),
    ]


def test_binary_attributes_keep_their_bytes():
    data = block(NODE, "all attrs:a:@;", "block_dim:32").encode().replace(b"@", b"\x12\xff\n\x08")
    assert cells(read_log(data)["operators"], "raw_attributes", "block_dim") == [(b"a:\x12\xff\n\x08;", 32)]


def test_dumped_tensors():
    texts = [
        "begin to load shape pointer tensor, index:2, addr:0x99",
        "tensor type:3(output), pointer type:3(list)",
        "exception info dump args data, addr:0x10; size:8 bytes",
        "exception info dump args data, addr:0x20; size:9 bytes",
        "end to load shape pointer tensor, index:2",
        "exception info dump tensor data, type=input; index=4; shape=[2,3]; format=ND; dtype=DT_INT8; address=0x30; size=6 bytes",
    ]
    text = framed(FAILURE, *(f"[Dump][Exception] {text}" for text in texts), "[Dump][output][1] addr 0x40, size 7.")
    rows = having(read_log(text)["operator_args"], record="dump", task_id=3)
    assert cells(rows, "role", "slot", "arg_index", "address", "size_bytes", "shape") == [
        ("output", 0, 2, 0x10, 8, None),
        ("output", 1, 2, 0x20, 9, None),
        ("input", 0, 4, 0x30, 6, [2, 3]),
        ("output", 1, None, 0x40, 7, None),
    ]


CLUES = [
    ("[Dump][Exception] the address maybe invalid, D2H failed, addr info: 0x10;64.", {"clue": "bad_address", "address": 16, "size_bytes": 64, "task_id": 3}),
    ("[Dump][Exception] Dump exception input data failed", {"clue": "bad_address", "task_id": 3}),
    ("[Dump][Exception] dump exception to file, file: /x/data-dump/1/exception_info.8.9.20260304050607123", {"clue": "dump_file", "stream_id": 8, "task_id": 9}),
    ("[Dump][Exception] The exception dump file path is /x/data-dump/1/Add.a_b.3.1772600767123456", {"clue": "dump_file", "stream_id": 2, "task_id": 3}),
    ("[Dump][Exception] dump kernel json to file, file: /x y/k.json", {"clue": "kernel_file", "text": "/x y/k.json"}),
    ("Begin to dump exception. dumpScene=s, deviceId=1, streamId=4, taskId=5, exceptionType=1(x), kernelName=k.", {"clue": "dump_begin", "task_id": 5, "kernel_name": "k"}),
    ("Begin to dump callback exception. coreId=1, kernelName=inner.", {"clue": "super_kernel", "task_id": 3, "kernel_name": "inner"}),
    ("Error PC information. coreId=4, coreType=1, originalStartPC=0x1, fixedStartPC=0x100, originalCurrentPC=0x2, fixedCurrentPC=0x140, fixedPCOffset=0x40.", {"clue": "error_pc", "core_id": 4, "address": 0x140, "pc_offset": 0x40}),
    ("Error symbol information. coreId=4, coreType=0, symbol=operator+(a)+0x2c.", {"clue": "error_symbol", "text": "operator+(a)", "pc_offset": 0x2C}),
    ("The dha(mata) info comes from device(1), the dha id is 0, dha status 1 info:0x23", {"clue": "dha_status", "device_id": 1, "code": 0x23}),
    ("Fault RAS occurs in the system: [event_id:0x80e01801] HBM fault", {"clue": "ras_fault"}),
    ("Error happened, origin_op_name [x], op_name [a/b], task_id 6, stream_id 7.", {"clue": "failing_op", "op_name": "a/b", "task_id": 6, "stream_id": 7}),
    ("[Get][OpDescInfo] Find exception op [a/b] of task_id: 6, stream_id: 7, context_id: 1, thread_id: 0, dev_id: 2.", {"clue": "failing_op", "device_id": 2, "context_id": 1}),
    ("exception op:a/b(Unique) imply_type:AI_CPU not tvm", {"clue": "not_tvm", "op_type": "Unique"}),
    ("Task exception! device_id=0, stream_id=9, task_id=1, type=13(MODEL_EXECUTE), retCode=0x91", {"clue": "model_failure", "code": 0x91}),
    ("An error occurred in the kernel task, retCode=0x25, [aicore timeout].", {"clue": "kernel_result", "code": 0x25}),
    ("Aicpu kernel execute failed, device_id=0, stream_id=8, task_id=9, fault op_name=Unique.", {"clue": "aicpu_failure", "task_id": 9}),
    ("tilingKey = 7, print 1 Times totalLen=(2*8)Bytes, argsSize=16, schemMode=0, blockDim=48", {"clue": "launch_args", "tiling_key": 7, "block_dim": 48, "task_id": 3}),
]  # fmt: skip


@pytest.mark.parametrize(("text", "wanted"), CLUES)
def test_clues(text, wanted):
    (row,) = read_log(framed(FAILURE, text))["fault_clues"]
    assert {name: row[name] for name in wanted} == wanted


def compile_lines(text, size=60):
    return framed(
        *(text[start : start + size] for start in range(0, len(text), size)), level="INFO", func="BuildSingleOp "
    )


def test_compile_parameters_join_across_lines():
    tensor = {"shape": (-1, 4), "format": "ND", "dtype": "float16", "range": ((1, None), (4, 4))}
    text = (
        f"Single op building: kernelName[te_k], op inputs: {(tensor, None, [tensor, tensor])}, outputs: {(tensor,)},"
        " attrs: ({'name': 'limit', 'dtype': 'float', 'value': -inf}, 'te_k')."
    )
    tables = read_log(compile_lines(text))
    assert cells(tables["operators"], "kernel_name", "attributes") == [("te_k", '{"limit": "-inf"}')]
    assert cells(tables["operator_args"], "role", "slot") == [("input", 0), ("input", 2), ("input", 3), ("output", 0)]
    assert json.loads(tables["operator_args"][0]["description"])["range"] == [[1, None], [4, 4]]


@pytest.mark.parametrize("attributes", ["(print('run'),).", "({'name': 'a', ", "(" * 500])
def test_attributes_that_are_no_literal_are_reported(attributes, capsys):
    text = f"Prebuilding op: kernelName[k], op inputs: ({{'shape': (2,)}},), outputs: (), attrs: {attributes}"
    tables = read_log(compile_lines(text))
    assert cells(tables["operators"], "attributes") == [None]
    assert cells(tables["operator_args"], "shape") == [[2]]
    assert (cells(tables["problems"], "code"), capsys.readouterr().out) == (["cut_record"], "")


def test_parameters_that_are_read_as_json_are_what_python_reads(monkeypatch):
    rng = random.Random(0)
    sound = str(({"shape": (2,), "range": ((1, None), ()), "name": "None, (x,)", "on": [True, -1.5e-07]}, 3, ("k",)))
    scraps = ["", "", *"()[]{},:' 0\"\\", "None", "inf"]
    edits = [(rng.randrange(len(sound)), rng.choice(scraps), rng.randrange(3)) for _ in range(2000)]
    texts = [sound, "(,)", "{}", *(sound[:at] + scrap + sound[at + lost :] for at, scrap, lost in edits)]
    assert compiling._as_json(sound) == compiling._as_python(sound)
    quickly = list(map(compiling._literals, texts))
    monkeypatch.setattr(compiling, "_as_json", int)  # It refuses them all.
    assert quickly == list(map(compiling._literals, texts))


@pytest.mark.parametrize(
    ("parameters", "needs_memset"), [([None, {"dtype": "float32"}], True), ([None], False), (3, False)]
)
def test_kernel_json(parameters, needs_memset):
    kernel = {"binFileName": "k", "binFileSuffix": ".o", "blockDim": -1, "compile_info": {}, "parameters": parameters}
    rows = decode_bytes(json.dumps(kernel).encode("utf-8-sig"))["operators"]
    assert cells(rows, "binary_file", "block_dim", "compile_info", "needs_memset") == [
        ("k.o", None, "{}", needs_memset)
    ]


def test_cut_kernel_json_is_reported():
    assert cells(decode_bytes(b'{\n"binFileName": "k", "blo')["problems"], "code", "line_no") == [("malformed", 2)]
