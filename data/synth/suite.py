"""The tests of the generated operator suite. Each writes what CANN would have left, and says how it ended."""

import hashlib
import struct
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synth import kernel, logs, network, operator, story

Array = NDArray[Any]
MIB = 1 << 20
DEVICE_MEMORY = 0x12C0_C000_0000
CYCLES_PER_US = 50


@dataclass(frozen=True)
class Job:
    """One test's process on one night."""

    night: int
    folder: Path
    started_at: datetime
    pid: int
    random: np.random.Generator

    def jitter(self, value: float, spread: float = 0.02) -> float:
        return value * self.random.normal(1, spread)

    def log(self) -> logs.HostLog:
        return logs.HostLog(self.pid, self.started_at.replace(tzinfo=None), seed=self.pid).noise(6)

    def fault(self, op_type: str, **details: Any) -> logs.Fault:
        """Hashes, ids, offsets and cores differ from night to night, as they do for one real bug."""
        build = hashlib.sha256(f"{op_type}{self.night}".encode()).hexdigest()
        return logs.Fault(
            f"{op_type}_{build[:32]}_high_performance_1",
            kernel_hash=int(build[32:48], 16),
            task_id=int(self.random.integers(20, 900)),
            pc_offset=0x600 + 4 * int(self.random.integers(200)),
            tiling_key=1,
            **details,
        )

    def write_fifos(self, core_type: str, blocks: list[list[kernel.Record]]) -> None:
        """Each block lands on whichever core is free."""
        folder = self.folder / "printf" / f"{self.started_at:%Y%m%d%H%M%S}"
        folder.mkdir(parents=True)
        for records, core_id in zip(blocks, self.random.permutation(20).tolist(), strict=False):
            data = kernel.fifo_file(records, core_type=core_type, core_id=core_id)
            (folder / kernel.fifo_name(core_type, core_id)).write_bytes(data)


@dataclass(frozen=True)
class Ending:
    """How a test ended. `error` is what its failed attempts raised."""

    passed: bool = True
    error: str = ""
    retries: int = 0
    #: The test's own measurement, for the results CSV.
    kernel_us: float | None = None


def _crashed(job: Job, log: logs.HostLog, fault: logs.Fault) -> Ending:
    log.write(job.folder / "ascend" / "log")
    return Ending(passed=False, error=logs.console_fault(fault, job.pid, log.at))


def _softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def _plain(op_type: str, kernel_us: float, ecc_bit: int) -> Callable[[Job], Ending]:
    """A test that dumps nothing, and leaves a log only if the bad card takes it down."""

    def run(job: Job) -> Ending:
        if job.night != story.BAD_CARD_NIGHT:
            return Ending(kernel_us=job.jitter(kernel_us))
        fault = job.fault(op_type, bits=(ecc_bit,), cores=(17,), chip_id=story.BAD_CHIP)
        log = job.log().launch(fault.kernel_name, fault.stream_id, fault.task_id).fault(fault)
        return _crashed(job, log, fault)

    return run


def all_reduce(job: Job) -> Ending:
    timeout = "RuntimeError: the link to rank 1 was not ready within 120 s"
    if job.night == story.FLAKY_FAILS_NIGHT:
        return Ending(passed=False, error=timeout, retries=1)
    return Ending(error=timeout, retries=int(job.night in story.FLAKY_RETRY_NIGHTS), kernel_us=job.jitter(310, 0.04))


def flash_attention(job: Job) -> Ending:
    """Unseeded inputs, and a causal mask that always holds -Inf."""
    mask = np.triu(np.full((16, 16), -np.inf), 1).astype(np.float16)
    blocks: list[list[kernel.Record]] = []
    for block in range(2):
        scores = job.random.standard_normal((16, 16)).astype(np.float16)
        weights = _softmax(scores.astype(np.float32) + mask).astype(np.float16)
        phases = {1: round(job.jitter(420)), 2: round(job.jitter(1900)), 3: round(job.jitter(380))}
        blocks.append(
            [
                kernel.Print("[AIV Block %u/%u] rows=%d scale=%f\n", block, 2, 16, 0.125, block=block),
                *(kernel.Tensor(values, desc, block=block) for desc, values in enumerate((scores, mask, weights), 1)),
                *kernel.launch(_user_stamps(phases), _counter(job) + 40 * block, block=block),
            ]
        )
    job.write_fifos("aiv", blocks)
    return Ending(kernel_us=job.jitter(54))


def gather(job: Job) -> Ending:
    """On bad nights the host frees the indices before the kernel has read them."""
    if job.night not in story.FAULT_NIGHTS:
        return Ending(kernel_us=job.jitter(21))
    table = job.random.standard_normal((64, 16)).astype(np.float16)
    indices = job.random.integers(64, size=32, dtype=np.int32)
    arrays: list[Array] = [table, indices, table[indices]]
    addresses = [DEVICE_MEMORY + 2 * MIB * (job.night + slot) for slot in range(3)]
    tiling = struct.pack("<4I", 64, 16, 32, 8)
    cores = sorted(job.random.permutation(40)[:4].tolist())
    fault = job.fault("GatherV2", cores=cores, chip_id=job.night % 4, args=addresses, block_dim=4)
    log = job.log()
    for address in addresses:
        log.alloc(address, 2 * MIB).noise(2)
    log.launch(fault.kernel_name, fault.stream_id, fault.task_id).free(addresses[1]).wait(0.2).fault(fault)
    described = [
        logs.Tensor(role, address, values.nbytes, values.shape, f"DT_{values.dtype.name.upper()}")
        for role, address, values in zip(("input", "input", "output"), addresses, arrays, strict=True)
    ]
    log.aic_info(fault, "embedding/gather", "GatherV2", described, tiling=tiling, args_before=addresses)
    *inputs, output = (operator.tensor(values, address=at) for values, at in zip(arrays, addresses, strict=True))
    dump = operator.write_exception_dump(
        job.folder,
        inputs,
        [output],
        stream_id=fault.stream_id,
        task_id=fault.task_id,
        op_type="GatherV2",
        op_name="embedding/gather",
        at=log.at.replace(tzinfo=job.started_at.tzinfo),
        tiling=tiling,
    )
    log.dump_file(f"/ci/artifacts/gather/{dump.relative_to(job.folder).as_posix()}")
    return _crashed(job, log, fault)


def kv_cache(job: Job) -> Ending:
    """Twelve decoding steps, each with a scratch block. With the leak, those are never freed."""
    weights, cache = DEVICE_MEMORY, DEVICE_MEMORY + 512 * MIB
    log = job.log().alloc(weights, 384 * MIB).noise(2).alloc(cache, 128 * MIB)
    for step in range(12):
        scratch = DEVICE_MEMORY + (1024 + 32 * step) * MIB
        log.wait(0.05).alloc(scratch, int(job.random.integers(22, 25)) * MIB)
        log.launch("ReshapeAndCache_float16_1", 2, 10 + step).noise(1).wait(0.08)
        if job.night < story.LEAK_FROM:
            log.free(scratch)
    log.wait(0.1).free(cache).free(weights).noise(2).write(job.folder / "ascend" / "log")
    return Ending(kernel_us=job.jitter(88))


def matmul(job: Job) -> Ending:
    """Three launches on four cores, each stamped after copy-in, compute and copy-out."""
    compute = 6200 * (1.45 if job.night >= story.SLOWDOWN_FROM else 1) * job.jitter(1, 0.015)
    blocks: list[list[kernel.Record]] = [[] for _ in range(4)]
    for launch in range(3):
        for block, records in enumerate(blocks):
            phases = {1: round(job.jitter(1100)), 2: round(job.jitter(compute)), 3: round(job.jitter(700))}
            entry = _counter(job) + 13_000 * launch + int(job.random.integers(150))
            records += kernel.launch(_user_stamps(phases), entry, block=block)
    job.write_fifos("aic", blocks)
    return Ending(kernel_us=(1800 + compute) / CYCLES_PER_US)


def mlp_block(job: Job) -> Ending:
    """Five operators on seeded inputs. On the bad night Gelu turns its largest results into NaN."""
    is_broken = job.night >= story.NAN_FROM
    network.write_run(
        job.folder / "dump",
        len(network.BLOCK),
        seed=job.night,
        wrong=network.op_name(network.BLOCK.index("Gelu")) if is_broken else None,
        error=lambda values: np.where(values > 2.2, np.nan, values),
        at=job.started_at,
        shape=(16, 16),
    )
    if is_broken:
        return Ending(passed=False, error="AssertionError: Tensor-likes are not close: the output holds NaN")
    return Ending(kernel_us=job.jitter(142))


def rms_norm(job: Job) -> Ending:
    """Seeded inputs and a golden. A larger epsilon moves the quiet rows; the test checks only the cosine."""
    loudness = np.geomspace(0.05, 2, 24)[:, None]
    x = (np.random.default_rng(7).standard_normal((24, 32)) * loudness).astype(np.float16)

    def normalised(epsilon: float) -> Array:
        wide = x.astype(np.float64)
        return (wide / np.sqrt((wide**2).mean(-1, keepdims=True) + epsilon)).astype(np.float16)

    output = normalised(1e-3 if job.night >= story.DRIFT_FROM else 1e-6)
    folder = operator.dump_folder(job.folder / "dump", at=job.started_at)
    at = job.started_at + timedelta(seconds=1)
    operator.write_dump(folder, "RmsNorm", "rms_norm", [x], [output], task_id=int(job.random.integers(900)), at=at)
    np.save(job.folder / "rms_norm_golden_0.npy", normalised(1e-6))
    return Ending(kernel_us=job.jitter(17))


def _user_stamps(phases: dict[int, int]) -> dict[int, int]:
    """Ids up to 0xFFFF are reserved for the framework."""
    return {0x10000 + number: cycles for number, cycles in phases.items()}


def _counter(job: Job) -> int:
    """The system counter, which has run since the first of the month."""
    return int((job.started_at - job.started_at.replace(day=1, hour=0)).total_seconds()) * CYCLES_PER_US * 10**6


#: Each test, and the seconds that it usually takes.
TESTS: dict[str, tuple[Callable[[Job], Ending], float]] = {
    "add": (_plain("Add", 9, ecc_bit=60), 4.1),
    "all_reduce": (all_reduce, 18.5),
    "flash_attention": (flash_attention, 11.2),
    "gather": (gather, 5.3),
    "kv_cache": (kv_cache, 9.6),
    "matmul": (matmul, 7.4),
    "mlp_block": (mlp_block, 14.8),
    "rms_norm": (rms_norm, 4.9),
    "softmax": (_plain("SoftmaxV2", 26, ecc_bit=60), 5.0),
    "transpose": (_plain("Transpose", 13, ecc_bit=45), 4.4),
}
