"""`kdump export vendor`."""

import json
import re

import ml_dtypes
import numpy as np
import pytest

from support.cli import kdump
from synth.kernel import Print, Stamp, Tensor, fifo_file, fifo_name, large_tensor, legacy_file

SIX = np.arange(6, dtype=np.int32)
STEM = "dump_data/0/asc_kernel_data_aiv_0"


@pytest.fixture
def export(tmp_path):
    """Exports a folder of these files, or of one FIFO file. Gives the result and the tree's files."""

    def run(files):
        for name, data in (files if isinstance(files, dict) else {fifo_name("aiv", 0): fifo_file(files)}).items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name).write_bytes(data)
        result = kdump("export", "vendor", tmp_path / "in", tmp_path / "输出")
        [root] = (tmp_path / "输出").iterdir()
        assert re.fullmatch(r"PARSER_\d{20}", root.name)
        assert result.out.startswith(f"log file saves to  {root / 'parser.log'}\n")
        result.out = result.out.partition("\n")[2]
        return result, {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    return run


def section(core, text):
    rule = "=" * 16
    return f"{rule} block.{core} begin {rule[:14]}\n{text}{rule} block.{core} end {rule}\n"


def test_a_fifo_file(export):
    values = np.arange(9, dtype=np.int16)
    result, tree = export([Print("a=%d\n", 1), Tensor(values, 5), Stamp(0x30, 100, pc=8), Stamp(0x32, 130, pc=9)])
    assert (result.status, result.out, result.err) == (0, section(0, "a=1\n"), "")
    assert tree == {
        "dump_data/index_dtype.json": b'{\n    "5": "int16"\n}',
        f"{STEM}_index_5_loop_0.bin": values.tobytes(),
        f"{STEM}_index_5_loop_0.txt": b"0,1,2,3,4,5,6,7,\n8,",
        "dump_data/0/time_stamp_core_0.csv": (
            "\ufeff打点标识,Cycle,Cycle间隔,PC指针\r\nTIME_STAMP_TPIPE,100,100,8\r\n50,130,30,9\r\n".encode()
        ),
    }


def test_a_legacy_file(export):
    records = [Tensor(SIX[:3], 0x80000001), Print("hi\n"), Tensor(SIX, 0x80000001)]
    result, tree = export({"w.bin": legacy_file({50: records}, slot_bytes=1024)})
    stem = "dump_data/50/index_2147483649/core_50_index_2147483649"
    assert result.out == section(50, "[Meta Info] block num: 1, core type: AIC, isMix: False\nhi\n")
    assert (tree[f"{stem}_loop_0.txt"], tree[f"{stem}_loop_1.bin"]) == (b"0,1,2,", SIX.tobytes())


@pytest.mark.parametrize(
    ("tensor", "text"),
    [
        (Tensor(SIX, shape=(2, 3)), "[[0,1,2],\n[3,4,5]]"),
        (Tensor(SIX[:4], shape=(2, 3)), "[[0,1,2],\n[3,-,-]]"),
        (Tensor(SIX, shape=(2, 1, 2)), "[[[0,1]],\n[[2,3]]]"),
        (Tensor(SIX[:2], shape=(2**31, 2**31)), "0,1,"),
        (Tensor(np.array([0.1, np.nan], np.float32)), "0.10000000149011612,nan,"),
        (Tensor(np.array([0, -0.0, 1.5], ml_dtypes.bfloat16)), "0,-0.0,1.5,"),
        (Tensor(np.array([0, 7], np.uint8), dtype_code=12), "0,1,"),
        (Tensor(np.array([0.5, 448], ml_dtypes.float8_e4m3fn)), "0.5,448.0,"),
        (Tensor(np.array([0x08], np.uint8), dtype_code=34), "1.0,"),
        (Tensor(SIX, dtype_code=33), ""),
    ],
)
def test_values_as_text(export, tensor, text):
    assert export([tensor])[1][f"{STEM}_index_0_loop_0.txt"].decode() == text


def test_a_large_tensor_is_one_file(export):
    values = np.arange(20_000, dtype=np.int32)
    assert export(large_tensor(Tensor(values), 8192))[1][f"{STEM}_index_0_loop_0.bin"] == values.tobytes()


def test_a_desc_with_two_types_lists_each_tensor(export):
    _, tree = export([Tensor(SIX, 1), Tensor(SIX.astype(np.float16), 1)])
    assert json.loads(tree["dump_data/index_dtype.json"]) == {
        "1": "float16",
        "asc_kernel_data_aiv_0_index_1_loop_0": "int32",
        "asc_kernel_data_aiv_0_index_1_loop_1": "float16",
    }


def test_two_runs_under_one_folder_are_both_kept(export):
    cores = {"a": (1,), "b": (0, 1)}
    files = {
        f"{run}/{fifo_name('aiv', core)}": fifo_file([Tensor(SIX + ord(run))], core_id=core)
        for run in cores
        for core in cores[run]
    }
    _, tree = export(files)
    firsts = {name.split("/asc")[0]: data[0] for name, data in tree.items() if name.endswith(".bin")}
    assert firsts == {"dump_data/1": ord("a"), "dump_data_2/0": ord("b"), "dump_data_2/1": ord("b")}


def test_a_cube_and_a_vector_core_of_one_number_keep_their_timestamps(export):
    _, tree = export({fifo_name(kind, 0): fifo_file([Stamp(9, 1)], core_type=kind) for kind in ("aic", "aiv")})
    assert set(tree) == {"dump_data/0/time_stamp_core_0.csv", "dump_data/0/asc_kernel_data_aic_0_time_stamp_core_0.csv"}


def test_simt_blocks_that_share_a_thread_are_kept_apart(export):
    records = [Print("%d", n, block=n, thread=(thread, 0, 0)) for n, thread in enumerate((0, 0, 1))]
    _, tree = export({fifo_name("simt", 0): fifo_file(records, core_type="simt")})
    assert {name.partition("_thread_")[2]: data for name, data in tree.items()} == {
        "0_0_0_block_0_0_0.txt": b"0",
        "0_0_0_block_1_0_0.txt": b"1",
        "1_0_0.txt": b"2",
    }


def test_damage_is_reported_and_the_rest_is_written(export):
    result, tree = export({"x.bin": fifo_file([Print("a\n"), Print("b\n")])[:-4]})
    assert (result.status, result.out) == (0, section(0, "a\n"))
    assert "x.bin, byte 96" in result.err
    assert b"x.bin, byte 96" in tree["parser.log"]


def test_a_file_that_is_no_dump_does_not_stop_the_others(export):
    result, _ = export({"a.bin": b"input data", "b.bin": fifo_file([Print("b\n")])})
    assert (result.status, result.out) == (2, section(0, "b\n"))
    assert "a.bin: not a kernel dump" in result.err


def test_a_folder_with_no_dump_is_refused(tmp_path):
    result = kdump("export", "vendor", tmp_path, tmp_path / "out")
    assert (result.status, "no .bin file" in result.err, (tmp_path / "out").exists()) == (2, True, False)
