"""Each finding, and beside it the look-alike that must not raise it."""

import json
import re
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from support.faults import firmware_dump, scene, stage
from synth import kernel
from synth.logs import Fault, Tensor, console_fault, stamp
from synth.operator import write_exception_dump

FAULT = Fault("Add_" + "a1" * 16 + "_0")
BLOCK = 0x12C0C0400000


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    return stage(__name__, tmp_path_factory.mktemp("findings"))


def found(night):
    return night.select("finding", "findings")


def detail(night):
    [text] = night.select("detail", "findings")
    return text


def with_inputs(log, *ranges, fault=FAULT, **more):
    return log.fault(fault).aic_info(fault, "add", "Add", [Tensor("input", *span) for span in ranges], **more)


def page_fault(at, *messages):
    header = f"[ERROR] KERNEL(9,sklogd):{stamp(at)} [klogd.c:240][501.2] [ascend] [ERROR] [devmm]"
    return "".join(f"{header} {message}\n" for message in messages)


def unmapped(pid, address):
    return (
        "[devmm_page_fault_d2h_query_flag 810] <kworker:5,5> Host page fault send message fail."
        f"(hostpid={pid}; devid=0; vfid=0; ret=-22; va={address:#x}; hostpid={pid})"
    )


@scene
def test_a_bare_fault_blames_nothing_and_says_what_to_record(night):
    night.log().fault(FAULT).write(night.root)
    yield
    assert found(night) == []
    assert set(night.select("finding", "skipped_checks")) == {
        *("address_out_of_range", "use_after_free", "gm_out_of_bounds", "args_overwritten", "bad_tensor_address"),
        *("missing_memset", "nonfinite_input"),
    }
    assert all(text.startswith("not recorded: ") for text in night.select("detail", "skipped_checks"))


@scene
def test_a_tensor_may_end_exactly_at_the_end_of_its_block(night):
    with_inputs(night.log().alloc(BLOCK, 4096), (BLOCK + 96, 4000)).free(BLOCK).write(night.root)
    yield
    assert found(night) == []
    assert "address_out_of_range" not in night.select("finding", "skipped_checks")


@scene
def test_a_tensor_that_overruns_its_block(night):
    log = with_inputs(night.log().alloc(BLOCK, 4096).alloc(BLOCK + 4096, 4096), (BLOCK + 96, 4001))
    log.write(night.root)
    yield
    assert found(night) == ["address_out_of_range"]
    assert "ends 1 bytes past the block of 4096 bytes at 0x12c0c0400000" in detail(night)
    [lines] = night.select("[it.line_no for it in evidence]", "findings")
    assert ["input:0" in log.lines[lines[0] - 1], lines[1]] == [True, 1]


@scene
def test_a_size_comes_from_shape_and_type_where_none_is_printed(night):
    log = night.log().alloc(BLOCK, 100).fault(FAULT).aic_info(FAULT, "add", "Add", [Tensor("input", BLOCK, 0, (3, 17))])
    night.write(log.name, log.text().replace(";size:0 bytes", ""))
    yield
    assert "102 bytes" in detail(night)


@scene
def test_a_block_of_another_process_or_of_later_does_not_help(night):
    night.log(101).alloc(BLOCK, 4096).write(night.root)
    with_inputs(night.log(seconds=1).alloc(BLOCK * 2, 64), (BLOCK, 64)).alloc(BLOCK, 4096).write(night.root)
    yield
    assert "lies in no block" in detail(night)


@scene
def test_without_allocation_lines_an_address_is_unknown(night):
    with_inputs(night.log(), (BLOCK, 64)).write(night.root)
    yield
    assert found(night) == []
    assert ("address_out_of_range", "allocations") in night.select("finding, missing", "skipped_checks")


@scene
def test_a_log_that_lost_its_start_proves_no_address_wrong(night):
    with_inputs(night.log().free(BLOCK * 3).alloc(BLOCK * 2, 64), (BLOCK, 64)).write(night.root)
    yield
    assert found(night) == []
    assert ("address_out_of_range", "some allocations") in night.select("finding, missing", "skipped_checks")


@scene
def test_host_runtime_and_unused_addresses_are_not_out_of_range(night):
    fault = replace(FAULT, args=(BLOCK, FAULT.para_base + 24, 0, 5))
    ranges = (0xFFFF8A3037C0, 8), (0x7F11223344C0, 8), (FAULT.para_base + 24, 8), (0, 0)
    with_inputs(night.log().alloc(BLOCK, 4096), *ranges, fault=fault).write(night.root)
    yield
    assert found(night) == []
    assert night.select("[it.placement for it in tensors]", "fault_links") == [["host", "host", "arguments", "unused"]]


@scene
def test_a_host_address_that_reached_the_kernel_is_out_of_range(night):
    fault = replace(FAULT, args=(0xFFFF8A3037C0, 1))
    with_inputs(night.log().alloc(BLOCK, 4096), (0xFFFF8A3037C0, 8), fault=fault).write(night.root)
    yield
    assert found(night) == ["address_out_of_range"]


@scene
def test_a_tensor_may_span_mapped_pages(night):
    log = night.log()
    for start in (BLOCK, BLOCK + 4096):
        log.line(f" device malloc Succ, size=4096, start ptr={start:#x}, end ptr={start + 4096:#x}", func="MapMem")
    with_inputs(log, (BLOCK + 4000, 4000)).write(night.root)
    yield
    assert night.select("tensors[1].placement", "fault_links") == ["inside"]


@scene
def test_use_after_free_quotes_the_free(night):
    with_inputs(night.log().alloc(BLOCK, 4096).free(BLOCK).alloc(BLOCK, 64), (BLOCK + 512, 64), (BLOCK, 64)).write(
        night.root
    )
    yield
    assert night.select("finding, [it.line_no for it in evidence][2:]", "findings") == [("use_after_free", [2])]
    assert "input 0" in detail(night)


@scene
def test_the_last_zero_copy_replaces_a_graph_address(night):
    log = night.log().alloc(BLOCK, 4096).alloc(BLOCK * 2, 64).alloc(BLOCK * 3, 64).free(BLOCK * 3)
    log.line(f"[IMAS]GetInputDataAddrs graph_1 type[F] name[net/add] input[0] memaddr[{BLOCK:#x}]", module="GE")
    for buffer in (BLOCK * 2, BLOCK * 3):
        copy = f"virtual_addr: {BLOCK:#x}, size: 64, user_data_addr: {buffer:#x}, batch_label: Batch_default"
        log.line(f"[ZCPY] Copy input blobs_index 0, {copy}", module="GE")
    log.fault(replace(FAULT, kernel_name="0_1_net/add")).write(night.root)
    yield
    assert found(night) == ["use_after_free"]
    assert f"at {BLOCK * 3:#x}, in place of {BLOCK:#x}" in detail(night)


@scene
def test_a_page_fault_of_the_process_gives_the_address(night):
    night.log().alloc(BLOCK, 4096).fault(FAULT).write(night.root)
    night.write(
        "debug/device-os/device-os_1.log", page_fault(night.at - timedelta(hours=8), unmapped(100, BLOCK + 4128))
    )
    yield
    assert night.select("finding, confidence", "findings") == [("gm_out_of_bounds", "certain")]
    assert "at 0x12c0c0401020, 32 bytes past the end of the block of 4096 bytes" in detail(night)


@scene
def test_a_page_fault_names_the_block_before_it_or_the_owning_device(night):
    night.log(100).fault(FAULT).write(night.root)
    night.log(101, minutes=9).fault(FAULT).write(night.root)
    past = page_fault(
        night.at,
        f"[devmm_check 1] <k:5,5> pid =100, va({BLOCK + 64:#x}) is not allow fault by device.devid=0.bitmap(0x0)",
        f"[devmm_check 2] <k:5,5> va={BLOCK + 64:#x} previous alloced start_va={BLOCK:#x}, end_va={BLOCK + 31:#x},"
        " max size=32.",
        "[devmm_svm_get_vaflgs_by_pid 3] <k:5,5> addr is mapped and not p2p pa,"
        f" pid=101,va={BLOCK:#x}.devid=0,bitmap={3 << 26:#x}",
    )
    night.write("debug/device-os/device-os_1.log", past)
    yield
    first, second = night.select("detail", "findings")
    assert "belongs to device 3" in first
    assert "32 bytes past the end of the block of 32 bytes" in second


@scene
def test_a_page_fault_needs_the_same_process_and_a_bus_error(night):
    night.log(100).fault(FAULT).write(night.root)
    night.log(101).fault(replace(FAULT, bits=(33,))).write(night.root)
    night.write("debug/device-os/device-os_1.log", page_fault(night.at, unmapped(55, BLOCK), unmapped(101, BLOCK * 2)))
    yield
    assert found(night) == []


@scene
def test_a_pc_of_zero(night):
    night.log().fault(replace(FAULT, bits=(20,), pc_offset=-FAULT.pc_start)).write(night.root)
    yield
    assert found(night) == ["code_overwritten"]
    assert night.select("pc_offset", "faults") == [None]


@scene
def test_every_argument_word_is_compared(night):
    with_inputs(night.log(), fault=replace(FAULT, args=(1, 9, 9, 4)), args_before=(1, 2, 3)).write(night.root)
    yield
    assert "2 of 3 words differ" in detail(night)


@scene
def test_arguments_that_were_not_kept_are_not_overwritten(night):
    with_inputs(night.log(), fault=replace(FAULT, args=(1, 9)), args_before=(0, 0)).write(night.root)
    yield
    assert found(night) == []
    assert "args_overwritten" in night.select("finding", "skipped_checks")


@scene
def test_a_tensor_that_the_dump_could_not_read(night):
    text = f"[Dump][Exception] the address maybe invalid, D2H failed, addr info: {BLOCK:#x};64"
    night.log().fault(FAULT).line(text, "ERROR", "IDEDD").write(night.root)
    yield
    assert found(night) == ["bad_tensor_address"]
    assert "64 bytes at 0x12c0c0400000" in detail(night)


@scene
def test_a_memset_is_missing_only_where_its_marker_is(night):
    name = FAULT.kernel_name.removesuffix("_0")
    described = {"kernelName": name, "binFileName": name, "binFileSuffix": ".o", "magic": "RT_DEV_BINARY_MAGIC_ELF"}
    parameters = [None, {"dtype": "float32", "init_value": 0}]
    night.write(f"{name}.json", json.dumps(described | {"compileInfo": {}, "parameters": parameters}))
    for pid, node in ((100, "net_add_1"), (101, "other")):
        log = night.log(pid).line(f"launch AtomicLaunchKernelWithFlag_{node}", module="GE")
        log.fault(FAULT).aic_info(FAULT, "net/add.1", "Add", []).write(night.root)
    yield
    assert night.select("pid, finding, confidence", "(from findings join faults using (run_id, fault_id))") == [
        (101, "missing_memset", "possible")
    ]


@scene
def test_atomic_overflow_needs_exactly_the_bus_error(night):
    status = "The dha(mata) info from device(0), dha id is 0, dha status 1 info:0x23"
    night.log(100).line(status, "ERROR").fault(FAULT).write(night.root)
    night.log(101).line(status, "ERROR").fault(replace(FAULT, bits=(4, 23))).write(night.root)
    yield
    assert found(night) == ["atomic_overflow"]


@scene
def test_nan_in_a_dumped_input_of_each_fault(night):
    second = replace(FAULT, task_id=2, serial_no=2)
    night.log().fault(FAULT).wait(1).fault(second).write(night.root)
    for fault, bad in ((FAULT, [1, np.nan, np.inf]), (second, [0, -np.inf])):
        inputs = [np.ones(2, np.float16), np.array(bad, np.float16)]
        write_exception_dump(
            night.root, inputs, stream_id=2, task_id=fault.task_id, op_type="Add", op_name="a", at=night.at
        )
    yield
    assert night.select("confidence, finding, evidence[1].text", "findings") == [
        ("likely", "nonfinite_input", "input 1 holds 1 NaN and 1 Inf among 3 values, the first at index 1"),
        ("possible", "nonfinite_input", "input 1 holds 1 Inf among 2 values, the first at index 1"),
    ]


@scene
def test_outputs_large_inputs_and_other_dumps_are_no_bad_input(night):
    large, nan = [np.array([60000], np.float16)], [np.array([np.nan], np.float16)]
    names = {"stream_id": 2, "task_id": 1, "op_type": "Add", "op_name": "a"}
    own = write_exception_dump(night.root, large, nan, **names, at=night.at + timedelta(hours=8))
    write_exception_dump(night.root, nan, **names, at=night.at)
    night.log().fault(FAULT).dump_file(f"/work/extra-info/data-dump/0/{own.name}").write(night.root)
    yield
    assert found(night) == []
    assert night.select("parse_filename(dump_source), tensors[1].is_near_limit", "fault_links") == [(own.name, True)]


@scene
def test_an_assert_goes_to_its_own_fault_and_a_timeout_stays_one(night):
    timeout, trap = replace(FAULT, bits=(), ret_code=0x30), replace(FAULT, bits=(), assertion="index 9", serial_no=2)
    night.write("job.log", console_fault(timeout, 100, night.at) + console_fault(trap, 101, night.at))
    yield
    assert night.select("pid, finding, confidence", "(from findings join faults using (run_id, fault_id))") == [
        (100, "timeout", "certain"),
        (101, "kernel_assert", "certain"),
    ]


@scene
def test_a_kernel_dump_gives_the_assert_and_the_last_output_of_the_block(night):
    prints = [kernel.Print("tile %d\n", tile, block=block) for block in (0, 1) for tile in range(4)]
    records = [*prints, kernel.Stamp(70000, 500), kernel.Print("[ASSERT] k.h:3: row < rows\n", is_assert=True)]
    night.write(f"add/dump/{kernel.fifo_name('aiv', 0)}", kernel.fifo_file(records))
    night.write(f"mul/dump/{kernel.fifo_name('aiv', 0)}", kernel.fifo_file([kernel.Print("other", is_assert=True)]))
    night.log().fault(replace(FAULT, bits=())).write(night.root / "add")
    yield
    assert detail(night) == "The kernel failed its own assertion: k.h:3: row < rows"
    assert night.select("[it.text for it in last_records]", "fault_links") == [
        ["tile 2", "tile 3", "id 70000 at cycle 500", "[ASSERT] k.h:3: row < rows"]
    ]


@scene
def test_an_ecc_bit_points_at_the_hardware_before_anything_else(night):
    with_inputs(night.log().alloc(BLOCK, 8), (BLOCK, 64), fault=replace(FAULT, bits=(45,), chip_id=6)).write(night.root)
    yield
    assert night.select("finding_no, finding", "findings") == [(1, "hardware"), (2, "address_out_of_range")]


@scene
def test_a_device_memory_fault_points_at_the_hardware(night):
    night.log().fault(FAULT).line("ErrCode=507054, desc=[hbm ecc error], InnerCode=0x7150001", "ERROR").write(
        night.root
    )
    yield
    assert found(night) == ["hardware"]


@scene
def test_a_launch_line_names_the_kernel_of_firmware_records(night):
    night.log().launch("Mul_" + "b2" * 16 + "_0", 2, 0).launch(FAULT.kernel_name, 2, 1).write(night.root)
    night.write("debug/device-0/device-0_1.log", firmware_dump(FAULT, night.at, 100))
    yield
    assert night.select("kernel_file", "fault_links") == ["Add_" + "a1" * 16 + ".o"]


@scene
def test_a_free_just_after_the_fault_is_none_before_it(night):
    log = with_inputs(night.log().alloc(BLOCK, 64), (BLOCK, 64)).free(BLOCK)
    night.write(log.name, re.sub(r"\.\d{3}\.\d{3} ", ".000.000 ", log.text()))
    yield
    assert night.select("tensors[1].placement", "fault_links") == ["inside"]


@scene
def test_tiling_comes_from_the_arguments_where_the_log_has_none(night):
    words = (BLOCK, FAULT.para_base + 40, FAULT.para_base + 24, 0x0102030405060708, 9, 77)
    night.log().fault(replace(FAULT, args=words, block_dim=32, tiling_key=2**63 + 1)).write(night.root)
    yield
    tiling = bytes([8, 7, 6, 5, 4, 3, 2, 1, 9, 0, 0, 0, 0, 0, 0, 0])
    assert night.select("tiling_data, block_dim, tiling_key", "fault_links") == [(tiling, 32, 2**63 + 1)]
