"""Allocations, launches, graph addresses, page faults and exhaustion. The first three by Python and by Polars."""
# ruff: noqa: E501  (A log line is easier to read whole.)

import pytest

from kdump_etl.decoders.formats.cann_log import plain_lines
from support.logs import cells, framed, read_console, read_log, take_no_line_as_plain
from support.rows import session_of


@pytest.fixture(params=["line by line", "re", "RE2"])
def read_info(request, monkeypatch):
    if request.param == "line by line":
        take_no_line_as_plain(monkeypatch)
    if request.param == "RE2":
        monkeypatch.setattr(plain_lines, "MIN_LINES_FOR_RE2", 0)
    # The last line of a block is always left to Python.
    return lambda *texts: read_log(framed(*texts, "Run: done", level="INFO", func=""))


EVENTS = {
    "DevMalloc:dev memory alloc, size=64, type=4": None,
    "DevMalloc:dev memory alloc ok, size=64, type=4, ptr=0x1000": ("alloc", 0x1000, 64, None),
    "DevMalloc:Device memory alloc ok, size=64, type=1024, ptr=0x1000": ("alloc", 0x1000, 64, None),
    "DevMalloc: Succ, size=64, type=2, ptr=0x1000": ("alloc", 0x1000, 64, None),
    "DevMalloc: Succ, size=64, type=2, moduleId=45, ptr=4096": ("alloc", 0x1000, 64, None),
    "DevMalloc: [INIT][DEFAULT]device malloc, size=64(bytes), type=2, moduleId=7, start ptr=0xffff000000001000, end ptr=0": ("alloc", 0xFFFF000000001000, 64, None),
    "DevMalloc: device malloc, size=64(bytes), type=2, moduleId=7, start ptr=0x0, end ptr=0x40": ("alloc_failed", None, 64, None),
    "DevMalloc: device malloc, size=64(bytes), type=2, moduleId=7, start ptr=0, end ptr=0x40": ("alloc_failed", None, 64, None),
    "DevFree:Device memory free. mem=0x1000": ("free", 0x1000, None, None),
    "DevFree: mem=4096": ("free", 0x1000, None, None),
    "DevFree: device free mem=0x1000": ("free", 0x1000, None, None),
    "ReserveMemAddress: device malloc Succ, size=64, start ptr=0x1000, end ptr=0x1040": ("reserve", 0x1000, 64, None),
    "MapMem: device malloc Succ, size=64, start ptr=0x1000, end ptr=0x1040": ("map", 0x1000, 64, None),
    "UnmapMem: device free mem=0x1000": ("unmap", 0x1000, None, None),
    "ReleaseMemAddress: device free mem=0x1000": ("release", 0x1000, None, None),
    "HostMalloc:Host memory alloc ok, size=64, type=2, ptr=0x1000": None,
    "Alloc:MallocMemory, func=rtMalloc, size=64, purpose=weights": None,
    "Free enter. (ptr=0x1000)": None,
    "F:[IMAS]graph_1 type[F] name[a/b] output[0] memaddr[0x1000]": ("graph_tensor", 0x1000, None, None),
    "F:[IMAS]InitWeightMem graph_1 MallocMemory type[W] memaddr[0x1000] mem_size[64]": ("graph_memory", 0x1000, 64, None),
    "F:[IMAS]Set g name[a] optype[Add] output[0] offset to [0] streamid[-1] memtype[2] size[512] realsize[96] noalignsize[64] x": ("graph_plan", None, 64, None),
    "F:[ZCPY] Copy Blobs 1, addr: 0x1000, size: 8, data: 0x2000": ("zero_copy", 0x1000, None, 0x2000),
    "F:[ZCPY] Copy input blobs_index 0, virtual_addr: 0x1000, size: 64, user_data_addr: 0x2000, batch_label: ": ("zero_copy", 0x1000, 64, 0x2000),
    "F:op:a/b(Add) input index:1 addr:0x1000 refresh to addr:0x2000": ("refresh", 0x1000, None, 0x2000),
}  # fmt: skip


def test_every_wording_of_memory(read_info):
    rows = sorted(read_info(*EVENTS)["memory_events"], key=lambda row: row["line_no"])
    expected = [(line_no, *event) for line_no, event in enumerate(EVENTS.values(), 1) if event]
    assert cells(rows, "line_no", "event", "address", "size_bytes", "other_address") == expected
    assert set(cells(rows, "pid", "tid")) == {(77, 78)}


def test_the_view_joins_a_launchs_addresses_to_its_name(read_info):
    stored = read_info(
        "ToCommandBody:funcAddr_= 0XA00, (uint64_t)(args_)= 0XB00, smDescData_ = 0",
        "Log:device_id=0, stream_id=5, task_id=3, kernel_name=-1_a, devfunc_name = f task_type=AiCoreKernel, num=1",
        "LaunchKernel: stream_id=5, task_id=4, kernelType=0, kernel_name=b, arg_size=32",
        "ToCommandBody: funcAddr=0XC00, prefetch=1, args=0XD00",
        "Fill: funcAddr=0xe00, args=0xf00, isConvertAddr=0, kernelFlag=1, schemMode=0, taskType=0.",
    )["launches"]
    rows = session_of(launches=stored).rows("from launches order by line_no")
    assert cells(rows, "task_id", "kernel_name", "func_name", "func_address", "args_address") == [
        (3, "-1_a", "f", 0xA00, 0xB00),
        (4, "b", None, None, None),
        (None, None, None, 0xC00, 0xD00),
        (None, None, None, 0xE00, 0xF00),
    ]


def test_operators_of_tasks_and_memsets(read_info):
    rows = read_info(
        "F:[Add][OpExceptionInfo] op[a/b] dev_id: 1, stream_id: 2, task_id: 3, context_id: 4294967295, thread_id: 0,"
        f" args: 0x10, args_size: 8, tiling_key: {2**64 - 1}, more",
        "F:[KernelTrace][AtomicLaunchKernelWithFlag_a_b_12]Launch",
    )["fault_clues"]
    assert sorted(cells(rows, "clue", "op_name", "task_id", "context_id", "tiling_key")) == [
        ("memset", "a_b_12", None, None, None),
        ("task_op", "a/b", 3, None, 2**64 - 1),
    ]


def test_page_faults_name_the_host_process():
    texts = [
        "[devmm_x 1] <k:1,1> pid =41, va(0x2100) is not allow fault by device.devid=2.bitmap(0x1)",
        "[devmm_x 1] <k:1,1> va=0x2100 previous alloced start_va=0x1000, end_va=0x1fff, max size=4096.",
        "[devmm_page_fault_d2h_query_flag 8] <k:1,1> Host page fault send message fail.(hostpid=42; devid=3; ret=-22; va=0x3000; x=1)",
        "[devmm_x 1] <k:1,1> Vm fault failed. (hostpid=42; devid=3; vfid=0; ret=64; fault_addr=0x3008; start=0x3000)",
        f"[devmm_svm_get_vaflgs_by_pid 9] addr is mapped and not p2p pa, pid=43,va=0x4000.devid=1,bitmap={5 << 26 | 7:#x}",
        "[devmm_config 80] <k:1,1> Area. (did=0; start=0x1000; va=0x1000)",
    ]  # fmt: skip
    rows = read_log(framed(*texts, func="[ascend] [ERROR] [devmm] ", module="KERNEL"))["memory_events"]
    assert cells(rows, "event", "pid", "device_id", "address", "other_address", "size_bytes", "owner_device_id") == [
        ("page_fault", 41, 2, 0x2100, None, None, None),
        ("page_fault_past_block", 41, 2, 0x2100, 0x1000, 4096, None),
        ("page_fault", 42, 3, 0x3000, None, None, None),
        ("page_fault", 42, 3, 0x3008, None, None, None),
        ("page_fault_wrong_device", 43, 1, 0x4000, None, None, 5),
    ]


DRIVER = "[drv api] halMemAlloc failed:size=64(bytes), type=2, moduleId=3, drvFlag=0x1, drvRetCode=6, device_id=5."


@pytest.mark.parametrize(
    ("text", "events"),
    [
        (framed(DRIVER), [("oom", 64, 5)]),
        (framed(DRIVER, level="WARNING"), [("oom_retry", 64, 5)]),
        (framed("Call driver api halMemAlloc failed, drvRetCode=6, size=64(bytes), drvDevId=5, no."), [("oom", 64, 5)]),
        (framed("report error module_type=0, module_name=EL0004", "Failed to allocate memory."), [("oom", None, None)]),
        (framed("add error_code EL0004 success", level="INFO"), []),
        (framed("OOM_NOTIFIER: oom type 2"), [("device_os_oom", None, None)]),
        ("[PID: 3] 2026-01-01-00:00:00.000.001 Memory_Failure(EL0004): Failed to allocate memory requested by APP module.", [("oom", None, None)]),
        ("EI0007: Failed to allocate resource[DeviceMemory] with info [size:64]. Reason: none left.", [("oom", 64, None)]),
        ("EI0007: Failed to allocate resource[QP] with info [size:64]. error code is 207001", []),
        ("EE1013: Failed to allocate memory of 64 bytes on the host.", [("host_oom", None, None)]),
        ("call failed, error code is 507033\nnumpy: Failed to allocate memory", []),
        ("torch.OutOfMemoryError: NPU out of memory. Tried to allocate 1.50 GiB (NPU 3; 60 GiB total)", [("oom", 3 << 29, 3)]),
        ("RuntimeError: NPU out of memory. Tried to allocate 1.5", [("oom", None, None)]),
    ],
)  # fmt: skip
def test_exhaustion(text, events):
    assert cells(read_console(text)["memory_events"], "event", "size_bytes", "device_id") == events
