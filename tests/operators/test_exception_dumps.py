import numpy as np
import pytest

from support.dumps import codes, counting, decoded, pick, values
from synth import kernel
from synth.operator import Tensor, data_dump, exception_dump, tensor, tiled

BRIEF = "extra-info/data-dump/1/exception_info.42.7.20260521225645965"
X, Y = tensor(counting(2, 3), address=0x1000), tensor(counting(4, dtype=np.int8), address=0x2000)


def test_the_brief_form_has_shapes_and_addresses_but_no_types():
    tables = decoded(exception_dump([X], [Y], workspaces=[b"work"], tiling=b"tile"), BRIEF)
    assert pick(tables["tensors"], "role", "slot", "arg_index", "shape", "size_bytes", "address") == [
        ("input", 0, 0, [2, 3], 24, 0x1000),
        ("tiling", 0, 3, None, 4, 0x12C044200000),
        ("output", 0, 1, [4], 4, 0x2000),
        ("workspace", 0, 2, None, 4, 0x12C043200000),
    ]
    assert set(pick(tables["tensors"], "origin", "dtype", "format", "device_id", "stream_id", "task_id")) == {
        ("exception_dump", None, None, 1, 42, 7)
    }
    assert [row["tiling_data"] for row in tables["operators"] if row["record"] == "dump_header"] == [b"tile"]
    assert not codes(tables)


def test_arguments_without_hints_are_inputs_of_unknown_shape():
    arguments = [Tensor(b"12345678", "undefined", (), "NCHW", address=0, arg_index=n, input_type=1) for n in (0, 2)]
    tables = decoded(data_dump("", arguments), "renamed")
    assert pick(tables["tensors"], "origin", "slot", "arg_index", "shape", "numel") == [
        ("exception_dump", 0, 0, None, None),
        ("exception_dump", 1, 2, None, None),
    ]


def test_the_normal_form_takes_its_stream_and_addresses_from_its_message():
    lines = [
        "node_name:net/conv, node_type:Conv2D, stream_id:5, task_id:7",
        "input:0;shape:[];format:ND;dtype:DT_FLOAT;addr:(nil);size:0 bytes",
        "input:1;shape:[1,1,2,2,16];format:NC1HWC0;dtype:DT_FLOAT;addr:0xa000;size:256 bytes",
        "output:0;shape:[4];format:ND;dtype:DT_INT8;addr:45056",
    ]
    text = "".join(f"[AIC_INFO] {line}\n" for line in lines)
    data = exception_dump([tiled(counting(1, 3, 2, 2), "NC1HWC0")], [Y], op_name="net/conv", dfx_message=text)
    tables = decoded(data, "Conv2D.net_conv.7.20260521225645965")
    assert pick(tables["tensors"], "op_name", "stream_id", "dtype", "address", "may_include_padding") == [
        ("net/conv", 5, "float32", 0xA000, True),
        ("net/conv", 5, "int8", 0xB000, False),
    ]


def test_the_message_goes_through_the_log_decoder():
    tables = decoded(exception_dump([X], [Y]), BRIEF)
    words = [row for row in tables["operator_args"] if row["role"] == "arg_after"]
    assert pick(words, "value", "stream_id", "task_id") == [(0x1000, 42, 7), (0x2000, 42, 7)]


def test_memory_that_could_not_be_read_is_reported():
    text = "[Dump][Exception] the address maybe invalid, addr info: 0x1000;24.\n"
    assert codes(decoded(exception_dump([X], dfx_message=text), BRIEF)) == ["unread_device_memory"]


@pytest.mark.parametrize(("size", "problems"), [(24, []), (20, ["surplus_bytes"]), (26, ["truncated"])])
def test_sizes_of_the_graph_engine_that_do_not_add_up_put_every_tensor_in_doubt(size, problems):
    data = exception_dump([tensor(X, size=size, shape=(5,))], [Y], op_name="add", dfx_message="")
    tables = decoded(data, "extra-info/data-dump/0/Add.add.7.1767232800000000")
    assert set(pick(tables["tensors"], "may_be_misaligned")) == {bool(problems)}
    assert codes(tables) == problems + ["misaligned_payloads"] * len(problems)


def test_a_workspace_that_holds_a_kernel_dump_is_decoded_as_one_too():
    workspace = kernel.legacy_file({0: [kernel.Print("x=%d\n", 7), kernel.Tensor(counting(8))]}, slot_bytes=4096)
    data = exception_dump([X], workspaces=[workspace], op_name="add")
    tables = decoded(data, BRIEF)
    alone = decoded(workspace, "dump_workspace.bin")
    assert pick(tables["prints"], "message") == pick(alone["prints"], "message") != []
    assert tables["prints"][0]["byte_offset"] == alone["prints"][0]["byte_offset"] + len(data) - len(workspace)
    assert pick(tables["tensors"], "origin", "role", "task_id")[1:] == [
        ("exception_dump", "workspace", 7),
        ("kernel_dump", None, 7),
    ]
    assert values(tables, 1).tobytes() == workspace
