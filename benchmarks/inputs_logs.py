"""CANN logs for the benchmarks: generated ones, and copies of real ones."""

import random
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count as count_from
from pathlib import Path

from synth.logs import Fault, HostLog

FILE_BYTES = 20_000_000
_START = datetime(2026, 1, 5, 2)
_FIRST_PID = 41000
_KERNELS = ("MatMulV2", "Add", "Cast", "SoftmaxV2", "LayerNormV3", "GatherV3", "FlashAttentionScore", "Transpose")
_LINES_PER_STRETCH = 20_000
_DISTINCT_STRETCHES = 8
_PID_AND_DAY = re.compile(rb"\((\d+),([^()\n]*)\):(\d{4}-\d\d-\d\d)")


def write_info_logs(folder: Path, size_bytes: int, seed: int) -> None:
    """About `size_bytes` of INFO logs, a process per file. A tenth of the lines give rows, and one process faults.

    Formatting every line would take longer than the benchmark, so a few stretches recur under other pids and dates.
    """
    rng = random.Random(seed)
    lines = min(_LINES_PER_STRETCH, size_bytes // 1000 + 1)
    stretches = [_stretch(rng, lines, minute) for minute in range(_DISTINCT_STRETCHES)]
    for pid in count_from(_FIRST_PID):
        if size_bytes <= 0:
            return
        log = HostLog(pid, _START)
        with log.write(folder).open("ab") as file:
            for step in count_from():
                if file.tell() >= min(size_bytes, FILE_BYTES):
                    break
                day = f"):{_START + timedelta(days=step // len(stretches)):%Y-%m-%d}"
                text = stretches[step % len(stretches)].replace(f"):{_START:%Y-%m-%d}".encode(), day.encode())
                file.write(text.replace(b"(%d," % _FIRST_PID, b"(%d," % pid))
            if pid == _FIRST_PID:
                file.write(log.wait(86_000).fault(Fault("GatherV3_0", cores=range(8))).text().encode())
            size_bytes -= file.tell()


def _stretch(rng: random.Random, lines: int, minute: int) -> bytes:
    log = HostLog(_FIRST_PID, _START + timedelta(minutes=minute), seed=rng.getrandbits(32))
    for task_id in count_from():
        if len(log.lines) >= lines:
            break
        address = 0x12C000000000 + rng.randrange(1 << 16) * 0x200000
        log.noise(rng.randrange(5, 25)).alloc(address, 512 << rng.randrange(12))
        log.launch(f"{rng.choice(_KERNELS)}_{rng.getrandbits(128):032x}_{rng.randrange(9)}", rng.randrange(4), task_id)
        log.noise(rng.randrange(5, 25)).free(address)
        if rng.random() < 0.3:
            log.noise(1, rng.choice(("WARNING", "EVENT")))
    return log.text().encode()


def write_real_logs(folder: Path, samples: Path, size_bytes: int) -> int:
    """Copy the host logs among `samples` until they fill `size_bytes`, and return the number of files.

    The files keep their sizes and lines. Each round of copies is a job, with its own pids and a day of its own.
    """
    paths = sorted(path for path in samples.rglob("*.log") if path.name.startswith(("plog", "host-")))
    if not paths:
        raise FileNotFoundError(f"{samples} holds no host log")
    texts = {path: path.read_bytes() for path in paths}
    headers = {path: set(_PID_AND_DAY.findall(text)) for path, text in texts.items()}
    jobs = max(1, round(size_bytes / sum(map(len, texts.values()))))
    for job in range(jobs):
        for path, text in texts.items():
            copied = text
            for pid, process, day in headers[path]:
                later = (datetime.fromisoformat(day.decode()) + timedelta(days=job)).date().isoformat().encode()
                copied = copied.replace(
                    b"(%s,%s):%s" % (pid, process, day), b"(%d,%s):%s" % (int(pid) + 100 * job, process, later)
                )
            target = folder / f"job{job}" / path.relative_to(samples)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(copied)
    return jobs * len(paths)


def write_allocations(folder: Path, count: int, seed: int) -> None:
    """One log of `count` allocations and nearly as many frees, in a pool of addresses that are reused."""
    log = HostLog(_FIRST_PID, _START, seed=seed)
    with log.write(folder).open("ab") as file:
        for _ in _churn(log, count, random.Random(seed)):
            file.write(log.text().encode())
            log.lines.clear()


def _churn(log: HostLog, count: int, rng: random.Random) -> Iterator[None]:
    """Adds the lines to the log, and pauses whenever it holds a stretch of them."""
    unused, live = [0x12C000000000 + slot * 0x200000 for slot in range(4096)], []
    for _ in range(count):
        live.append(unused.pop())
        log.alloc(live[-1], 512 << rng.randrange(12))
        while live and (not unused or rng.random() < 0.49):
            unused.append(live.pop(rng.randrange(len(live))))
            log.free(unused[-1])
        if len(log.lines) >= _LINES_PER_STRETCH:
            yield
    yield
