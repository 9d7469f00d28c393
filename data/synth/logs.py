"""Generated CANN logs and consoles, in the wording of a 910B under CANN 8.

>>> log = HostLog(pid=4100, at=datetime(2026, 1, 5, 2))
>>> log.noise(20).alloc(0x12C0C0000000, 4096).fault(Fault("Add_1f_0", cores=(3, 4))).write(root)
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

#: A task's return code: its API result, and the runtime's words for it.
RESULTS = {
    0x25: (507014, "aicore timeout"),
    0x26: (507015, "aicore exception"),
    0x30: (507034, "vector core timeout"),
    0x31: (507035, "vector core exception"),
}
_NOISE = (
    ("RUNTIME", "stream.cc", "Synchronize", "stream_id={a} synchronized, pending={b}, timeout=-1ms."),
    ("RUNTIME", "api_impl.cc", "MemcpyAsync", "count={c}, kind={a}, stream_id={a}, dst={p}."),
    ("RUNTIME", "event.cc", "Record", "device_id=0, event_id={b}, stream_id={a}, task_id={c}."),
    ("RUNTIME", "engine.cc", "Recycle", "device_id=0, stream_id={a}, task_id={c}, finished={b}."),
    ("ASCENDCL", "memory.cpp", "aclrtMemcpy", " start to execute aclrtMemcpy, destMaxSize = {c}, srcSize = {c}"),
    ("ASCENDCL", "stream.cpp", "aclrtSynchronizeStream", " Synchronize stream successfully, waited {c} us"),
    ("GE", "graph_manager.cc", "RunGraph", "graph {a} of session {b} is ready, {c} nodes, workspace at {p}"),
    ("GE", "op_tiling.cc", "Tile", "node[layers.{a}.mlp/MatMul_{b}] takes {b} blocks and {c} bytes of workspace."),
    ("OP", "op_executor.cpp", "Run", "executor {p} runs {a} kernels, cache hit {b} of {c}."),
    ("HCCL", "transport.cc", "Poll", "rank[{a}] link[{b}] moved [{c}] bytes from [{p}]."),
)


@dataclass(frozen=True)
class Tensor:
    """An operator's input, output or workspace."""

    role: str
    address: int
    size_bytes: int
    shape: Sequence[int] = ()
    dtype: str = "DT_FLOAT16"


@dataclass(frozen=True)
class Fault:
    """One failed launch. No bits means a timeout or an assert; `ret_code` and `assertion` say which."""

    kernel_name: str
    bits: Sequence[int] = (23,)
    cores: Sequence[int] = (0,)
    core_type: str = "aiv"
    device_id: int = 0
    chip_id: int = 0
    die_id: int = 0
    stream_id: int = 2
    task_id: int = 1
    serial_no: int = 1
    ret_code: int = 0x31
    pc_start: int = 0x12C0C0100000
    pc_offset: int = 0x4E8
    para_base: int = 0x12C100020000
    kernel_hash: int = 0x1D2C3B4A59687766
    block_dim: int = 8
    tiling_key: int = 0
    args: Sequence[int] = ()
    assertion: str | None = None

    def records(self) -> list[str]:
        """Each core's record, followed by its extend line."""
        words = [0, 0, 0]
        for bit in self.bits:
            position = bit + 15 if bit >= 145 else bit
            words[position // 64] |= 1 << position % 64
        current = self.pc_start + self.pc_offset
        # Each unit's register holds the low bits of the faulting pc, a little before the current one.
        low, high = (current - 16) >> 2 & 0xFF, (current - 16) >> 10 & 0xFF
        text = "The instruction raised an exception." if self.bits else "timeout or trap error."
        lines = []
        for block, core in enumerate(self.cores):
            lines += [
                f"The error from device(chipId:{self.chip_id}, dieId:{self.die_id}), serial number is {self.serial_no},"
                f" there is an {'aivec' if self.core_type == 'aiv' else 'aicore'} error exception, core id is {core},"
                f" error code = {_hex(words[0])}, dump info: pc start: {self.pc_start:#x}, current: {current:#x},"
                f" vec error info: {_hex(high << 32 | low)}, mte error info: {_hex(high << 32 | 3 << 24 | low)},"
                f" ifu error info: 0x2a40c81f00, ccu error info: {_hex(high << 23 | low)},"
                f" cube error info: {_hex(high << 24 | low)}, biu error info: 0, aic error mask: 0x6500020bd00028c,"
                f" para base: {self.para_base:#x}.",
                f"The extend info: errcode:({', '.join(map(_hex, words))}) errorStr: {text}"
                f" fixp_error0 info: {_hex(low)}, fixp_error1 info: {_hex(high)}, fsmId:0, tslot:1, thread:0, ctxid:0,"
                f" blk:{block}, sublk:0, subErrType:{2 if self.assertion else 4}.",
            ]
        return lines

    def result(self) -> str:
        return f"Kernel task happen error, retCode={self.ret_code:#x}, [{RESULTS[self.ret_code][1]}]."

    def failure(self) -> str:
        return (
            f"Aicore kernel execute failed, device_id={self.device_id}, stream_id={self.stream_id},"
            f" report_stream_id={self.stream_id}, task_id={self.task_id}, flip_num=0,"
            f" fault kernel_name={self.kernel_name}, fault kernel info ext=none, program id=3, hash={self.kernel_hash}."
        )

    def assert_line(self) -> str:
        return (
            "[ASSERT] [CANN_VERSION : 8.1.RC1][TimeStamp : 0] /src/ops/kernel.h:58:"
            f" Assertion `(index < limit)' {self.assertion}"
        )


class HostLog:
    """One process's plog. Each method adds lines, moves the clock `at` on, and returns the log."""

    def __init__(self, pid: int, at: datetime, *, process: str = "python3", seed: int = 0) -> None:
        self.pid, self.tid, self.process = pid, pid, process
        self.started_at = self.at = at
        self.lines: list[str] = []
        self._random = random.Random(seed)

    def line(
        self, message: str, level: str = "INFO", module: str = "RUNTIME", *, func: str = "Run", file: str = "api.cc"
    ) -> Self:
        self.at += timedelta(microseconds=self._random.randrange(5, 400))
        header = f"[{level}] {module}({self.pid},{self.process}):{stamp(self.at)}"
        self.lines.append(f"{header} [{file}:{100 + len(func) * 7}]{self.tid} {func}:{message}")
        return self

    def wait(self, seconds: float) -> Self:
        self.at += timedelta(seconds=seconds)
        return self

    def noise(self, count: int, level: str = "INFO") -> Self:
        """Ordinary lines, from which nothing is extracted."""
        pick = self._random.randrange
        for module, file, func, text in self._random.choices(_NOISE, k=count):
            message = text.format(a=pick(8), b=pick(200), c=pick(60000), p=hex(0x12C000000000 + pick(1 << 22) * 512))
            self.line(message, level, module, func=func, file=file)
        return self

    def alloc(self, address: int, size_bytes: int) -> Self:
        return self.line(
            f" device malloc, size={size_bytes}(bytes), type=2, moduleId=33, start ptr={address:#x},"
            f" end ptr={address + size_bytes:#x}",
            func="DevMalloc",
        )

    def free(self, address: int) -> Self:
        return self.line(f" device free mem={address:#x}", func="DevFree")

    def launch(self, kernel_name: str, stream_id: int, task_id: int) -> Self:
        return self.line(
            f" stream_id={stream_id}, task_id={task_id}, kernelType=0, kernel_name={kernel_name}, arg_size=96",
            func="LaunchKernel",
        )

    def oom(self, size_bytes: int, device_id: int = 0) -> Self:
        self.line(
            f"[drv api] halMemAlloc failed:size={size_bytes}(bytes), type=2, moduleId=33, drvFlag=0x2100000000024400,"
            f" drvRetCode=6, device_id={device_id}.",
            "ERROR",
            func="DevMemAllocManaged",
        )
        return self.line("ErrCode=207001, desc=[driver error:out of memory], InnerCode=0x7020016", "ERROR")

    def fault(self, fault: Fault) -> Self:
        """All that the default log level shows of a fault, with the replay by the wait that met it."""
        for message in [*fault.records(), fault.result()]:
            self.line("report error module_type=5, module_name=EZ9999", "ERROR", func="ReportError")
            self.line(message, "ERROR", func="ReportError")
        self.line(fault.failure(), "ERROR", func="PrintErrorInfo")
        self._args("args({first} to {last}) after execute:", ", ", fault.args, "ERROR", "RUNTIME")
        if fault.args:
            self.line(
                f"tilingKey = {fault.tiling_key}, print 1 Times totalLen=({len(fault.args)}*8),"
                f" argsSize={len(fault.args) * 8}, blockDim={fault.block_dim}",
                "ERROR",
                func="GetArgsInfo",
            )
        if fault.assertion:
            self.line(fault.assert_line(), "ERROR", "IDEDD", func="Print")
        code, words = RESULTS[fault.ret_code]
        self.line(fault.failure(), "ERROR", func="GetError")
        return self.line(f"ErrCode={code}, desc=[{words}], InnerCode=0x715005e", "ERROR", func="rtStreamSynchronize")

    def aic_info(
        self,
        fault: Fault,
        op_name: str,
        op_type: str,
        tensors: Sequence[Tensor],
        *,
        tiling: bytes = b"",
        args_before: Sequence[int] = (),
    ) -> Self:
        """The operator block that exception dump adds after a fault."""
        texts = [f"node_name:{op_name}, node_type:{op_type}, stream_id:{fault.stream_id}, task_id:{fault.task_id}"]
        for number, tensor in enumerate(tensors):
            slot = sum(earlier.role == tensor.role for earlier in tensors[:number])
            layout = f"shape:[{','.join(map(str, tensor.shape))}];format:ND;dtype:{tensor.dtype};"
            texts.append(
                f"{tensor.role}:{slot};{'' if tensor.role == 'workspace' else layout}"
                f"addr:{tensor.address:#x};size:{tensor.size_bytes} bytes"
            )
        texts += [
            f"block_dim:{fault.block_dim}",
            f"dev_func:{fault.kernel_name.rpartition('_')[0]}",
            f"tiling_key:{fault.tiling_key}",
            "tiling_data:" + "".join(f"{byte:#04x} " for byte in tiling),
        ]
        for text in texts:
            self.line(f"[AIC_INFO] {text}", "INFO", "IDEDD", func="Describe")
        return self._args("args before execute({first} to {last}): ", " ", args_before, "INFO", "IDEDD")

    def dump_file(self, path: str) -> Self:
        return self.line(f"[Dump][Exception] dump exception to file, file: {path}", "ERROR", "IDEDD", func="Dump")

    @property
    def name(self) -> str:
        return f"plog-{self.pid}_{self.started_at:%Y%m%d%H%M%S}{self.started_at.microsecond // 1000:03}.log"

    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    def write(self, root: Path) -> Path:
        """Write the log where CANN would, under its log root."""
        path = root / "debug" / "plog" / self.name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.text().encode())
        return path

    def _args(self, opening: str, separator: str, words: Sequence[int], level: str, module: str) -> Self:
        for first in range(0, len(words), 20):
            piece = words[first : first + 20]
            text = opening.format(first=first, last=first + len(piece) - 1)
            self.line(f"[AIC_INFO] {text}{''.join(_hex(word) + separator for word in piece)}", level, module)
        return self


def console_fault(fault: Fault, pid: int, at: datetime, prefix: str = "") -> str:
    """The error that PyTorch raises for a fault, with `prefix` before each line."""
    first, *rest = (
        f"{message}[FUNC:GetError][FILE:stream.cc][LINE:1100]"
        for message in [*fault.records(), fault.result(), fault.failure()]
    )
    lines = [
        *([fault.assert_line()] if fault.assertion else []),
        f"RuntimeError: NPU function error: aclrtSynchronizeStream(stream), error code is {RESULTS[fault.ret_code][0]}",
        f"[ERROR] {at:%Y-%m-%d-%H:%M:%S} (PID:{pid}, Device:{fault.device_id}, RankID:-1)"
        " ERR00100 PTA call acl api failed",
        "EZ9999: Inner Error!",
        f"EZ9999: [PID: {pid}] {stamp(at)} {first}",
        "        TraceBack (most recent call last):",
        *(f"       {message}" for message in rest),
    ]
    return "".join(f"{prefix}{line}\n" for line in lines)


def console_oom(size_bytes: int, device_id: int = 0, prefix: str = "") -> str:
    """The error of PyTorch's allocator."""
    return (
        f"{prefix}RuntimeError: NPU out of memory. Tried to allocate {size_bytes / 2**20:.2f} MiB (NPU {device_id};"
        " 60.97 GiB total capacity; 58.10 GiB already allocated)\n"
    )


def stamp(at: datetime) -> str:
    return f"{at:%Y-%m-%d-%H:%M:%S}.{at.microsecond // 1000:03}.{at.microsecond % 1000:03}"


def _hex(value: int) -> str:
    """As C's `%#x`, which prints a bare zero."""
    return hex(value) if value else "0"
