"""Core records and failure lines of every generation."""
# ruff: noqa: E501  (A log line is easier to read whole.)

import csv

import pytest

from kdump_etl.decoders.messages import error_bits
from support.logs import cells, framed, having, read_log
from support.rows import session_of
from synth.logs import Fault

MASK_REGISTERS = (
    "dump info: pc start: 0x800100200, current: 0x800100340, vec error info: 0x11, mte error info: 0x22, ifu error"
    " info: 0x33, ccu error info: 0x44, cube error info: 0, biu error info: 0, aic error mask: 0x5, para base: 0x900"
)
LIST_REGISTERS = (
    "dump info: pc start: 0x800100200, current:0x800100340, sc error info: 0xf, su error info: {su}, mte error info:"
    " 0x22, vec error info: 0, cube error info: 0, l1 error info: 0x7, aic error mask: 0x5, para base: 0x900"
)
CHIP = "device(chipId:3, dieId:1)"


@pytest.mark.parametrize(
    ("opening", "generation", "core_type"),
    [
        ("The error from device(3), serial number is 9, there is a aicore error,", "v1", "aic"),
        ("The error from device(3), serial number is 9, there is an aivec error,", "v1", "aiv"),
        ("The error from device(3), serial number is 9, there is an error of aicore,", "v1", "aic"),
        (f"The error from {CHIP}, serial number is 9, there is an fftsplus aicore error exception,", "stars", "aic"),
        (f"The error from {CHIP}, serial number is 9, there is an exception of aivec error,", "stars", "aiv"),
        (
            f"An error occurs on the {CHIP}, the serial number is 9, the error is fftsplus aivector error,",
            "stars",
            "aiv",
        ),
    ],
)
def test_openings(opening, generation, core_type):
    tables = read_log(framed(f"{opening} core id is 6, error code = 0x800001, {MASK_REGISTERS}."))
    names = (
        "generation",
        "core_type",
        "chip_id",
        "serial_no",
        "core_id",
        "pc_current",
        "ccu_error_info",
        "is_complete",
    )
    assert cells(tables["aic_errors"], *names) == [(generation, core_type, 3, 9, 6, 0x800100340, 0x44, True)]
    assert cells(tables["aic_errors"], "error_names") == [["biu_l2_read_oob", "mte_biu_rdwr_resp"]]
    assert tables["problems"] == []


@pytest.mark.parametrize(("code", "bits"), [("95", [95]), ("95, 263", [95, 263]), ("0", []), ("999", [999])])
def test_the_code_of_950_is_a_list_of_bits(code, bits):
    record = f"The error from {CHIP}, serial number is 9, there is an aivec error exception, core id is 6,"
    (row,) = read_log(framed(f"{record} error code = {code}, {LIST_REGISTERS.format(su='0x1,0x2')}, mte error: 0."))[
        "aic_errors"
    ]
    assert (row["generation"], row["error_bits"], row["su_error_info"], row["is_complete"]) == (
        "950",
        bits,
        [1, 2],
        True,
    )
    assert [name is None for name in row["error_names"]] == [bit == 999 for bit in bits]


@pytest.mark.parametrize(("code", "bits"), [("32, 286", [32, 286]), ("", [])])
def test_9201_names_its_tasks(code, bits):
    text = (
        f"The error from {CHIP}, serial number is 9. There is an aicore error exception , core id is 6, error code ="
        f" {code}, {LIST_REGISTERS.format(su='0x1,0x2,0,0x4')}, first pc start: 0x1000, first taskid: 5, first streamid:"
        " 2, second pc start: 0x2000, second taskid: 6, second streamid: 3, isconcurrentexe: 1."
    )
    rows = read_log(framed(text))["aic_errors"]
    assert cells(rows, "generation", "error_bits", "pc_start", "is_complete") == [("9201", bits, 0x800100200, True)]
    assert cells(rows, "stream_id", "task_id", "second_stream_id", "second_task_id", "is_concurrent") == [
        (2, 5, 3, 6, True)
    ]


def test_all_three_error_words_give_bits():
    record, _ = Fault("k", bits=[23]).records()
    extend = "The extend info: errcode:(0x800000, 0xf, 0x4000000100010001) errorStr: Bad. blk:4, sublk:0, subErrType:4."
    rows = read_log(framed(record, extend))["aic_errors"]
    assert cells(rows, "error_bits", "block_idx", "error_text")[0][:2] == ([23, 64, 65, 66, 67, 128, 144, 145, 175], 4)


def test_an_extend_line_belongs_to_its_own_thread():
    one, other = Fault("k", bits=[23, 78]).records(), Fault("k", bits=[23, 79], cores=[5]).records()
    text = framed(one[0], tid=1) + framed(*other, tid=2) + framed(one[1], tid=1)
    assert sorted(cells(read_log(text)["aic_errors"], "tid", "error_bits")) == [(1, [23, 78]), (2, [23, 79])]


def test_an_extend_line_may_continue_the_record():
    text = framed("\n".join([*Fault("k", bits=[78]).records(), "For details, see the manual."]))
    tables = read_log(text)
    assert cells(tables["aic_errors"], "error_bits") == [[78]]
    assert cells(tables["log_lines"], "line_count") == [3]


@pytest.mark.parametrize(
    "text",
    [
        f"The error from {CHIP}, serial number is 4, there is a sdma error, sdma channel is 0, sdmaBlkFsmState=0x8.",
        f"The error from {CHIP}, serial number is 4, there is a fftsplus sdma error, sdma channel is 2.",
        f"The error from {CHIP}, serial number is 4, notify wait timeout occurred, stream_id:3, task_id:4.",
        "The error from device(0), serial number is 4, an exception occurred during AICPU execution, stream_id:3.",
        "The extend info from device(0), serial number is 4, there is aicore error, core id is 0, aicore int: 0x1",
        "The device(0), core list[0-1], error code is:",
        "The dha(mata) info from device(0), dha id is 1, dha status 1 info:0x3",
        "add error register: core_id=3, stream_id=2",
        "the board's serial number is 1234, there is a fan",
        "Aicpu kernel execute failed, device_id=0, stream_id=2, task_id=3, fault kernel_name=Unique, errorCode=1.",
        "AI CPU kernel execution failed, device_id=0, stream_id=2, task_id=3, fault op_name=Unique.",
        "model execute task failed, device_id=0, model stream_id=5, model task_id=1, model_id=0",
    ],
)
def test_lookalikes_are_no_records(text):
    tables = read_log(framed(text))
    assert tables["aic_errors"] == tables["task_failures"] == tables["problems"] == []


IDS = "device_id=1, stream_id=2, report_stream_id=7, task_id=3, flip_num=0"
FFTS = "dev_id=1, stream_id=2, task_id=3, context_id=4, thread_id=0, err_type=12[fftsplus aivector error]"


@pytest.mark.parametrize(
    ("text", "task_type", "kernel_name", "func_name"),
    [
        ("aicore kernel execute failed, device_id=1, stream_id=2, task_id=3, fault kernel_name=-1_a/b, func_name=f", "aicore", "-1_a/b", "f"),
        ("Aicore kernel execute failed, device_id=1, stream_id=2, task_id=3, fault kernel_name=a.b, func_name=f.", "aicore", "a.b", "f"),
        (f"Aicore kernel execute failed, {IDS}, fault kernel_name=k, program id=1, hash={2**64 - 1}.", "aicore", "k", None),
        (f"[DFX_INFO]AI Core kernel execution failed, {IDS}, fault kernel_name=void f<int, 2>(char*), fault kernel info ext=none, program is NULL!", "aicore", "void f<int, 2>(char*)", None),
        (f"Aicore kernel execute failed, {IDS}, fault kernel_name=, fault kernel info ext=, program is NULL!", "aicore", None, None),
        (f"fftsplus task execute failed, {FFTS}, pc start=0x100. fault kernel_name=k, blockDim=20", "fftsplus", "k", None),
        (f"FftsPlus task execution failed, {FFTS}, error_code=507049", "fftsplus", None, None),
        (f"Fusion kernel execute failed, {IDS}, kernel_name=k, kernel info ext=f", "fusion", "k", "f"),
    ],
)  # fmt: skip
def test_failure_lines(text, task_type, kernel_name, func_name):
    tables = read_log(framed(text))
    names = ("task_type", "device_id", "stream_id", "task_id", "kernel_name", "func_name", "is_complete")
    assert cells(tables["task_failures"], *names) == [(task_type, 1, 2, 3, kernel_name, func_name, True)]


def test_a_firmware_dump_that_is_cut_keeps_its_sound_registers():
    lines = [
        "TIME:2026-03-04-05:06:07.000.001, device_id=2, stream_id=5, task_id=6, exception_code=0xb4060006, magic_type=0x1",
        "PC_START=0x999",
        "####AICORE_INFO_START: core_id=4, AI_CORE_INT=0x1",
        "AIC_ERROR=0x10",
        "PC_START=0x1000",
        "CURRENT_PC=0x10",
    ]
    tables = read_log("\n".join(f"<exception_print>{line}" for line in lines))
    names = (
        "origin",
        "line_no",
        "device_id",
        "task_id",
        "core_id",
        "error_bits",
        "pc_start",
        "pc_current",
        "is_complete",
    )
    assert cells(tables["aic_errors"], *names) == [("firmware", 3, 2, 6, 4, [4], 0x1000, None, False)]
    assert cells(tables["problems"], "code", "line_no") == [("cut_record", 3)]


def test_bit_names_and_units_agree_with_the_vendors(shared):
    with (shared / "formats/aic-error-bits.csv").open() as file:
        expected = [(row["generation"], int(row["bit"]), row["name"], row["unit"]) for row in csv.DictReader(file)]
    rows = session_of().rows("from internal.error_bits")
    assert sorted(cells(rows, "generation", "bit", "name", "unit")) == sorted(expected)
    assert all(error_bits.names(generation, [bit]) == [name] for generation, bit, name, _ in expected)


def test_only_failed_checks_of_memory_are_hardware():
    rows = having(
        session_of().rows("from internal.error_bits where bit in (8, 23, 109) order by bit"), generation="stars"
    )
    assert cells(rows, "is_hardware") == [True, False, True]
    assert "ECC" in rows[0]["meaning"] and "global memory" in rows[1]["meaning"]
