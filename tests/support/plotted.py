"""Six nights for the pages with charts. In the last, one case of each kind gets worse; none is the first by name."""

import json
from datetime import datetime

import numpy as np

from synth import kernel, results
from synth.archives import write_files
from synth.logs import HostLog
from synth.profiles import Launch, serve_result, write_profile

RUNS = [f"nightly-build-{number}" for number in range(101, 107)]
TENSOR_COUNT, SPAN_COUNT = 2100, 5200
#: The cycles of each launch, by core. Core 7 is the slowest in the first launch only.
CYCLES = {7: (9000, 8000, 8000), 9: (8500, 8600, 8600)}


def write_plotted_runs(root):
    for day, run_id in enumerate(RUNS, 1):
        run, at, is_last = root / run_id, datetime(2026, 5, day, 2), run_id == RUNS[-1]
        write_files(run, {"run.toml": f"started_at = {at.isoformat()}\n".encode()})
        tiny = results.Result("tiny", timings={"kernel_us": 0.0004})
        for job in ("ops", "other"):
            write_files(run / job, {"results.csv": results.csv_text([tiny]).encode()})
            _write_tensors(run / job, is_last and job == "ops")
        _write_spans(run / "ops", is_last)
        _write_allocations(run / "ops", at, is_last)
        _write_benchmark(run / "serve", at, is_last)
    return [root / run_id for run_id in RUNS]


def _write_dump(case, core, records):
    data = kernel.fifo_header("aiv", core) + b"".join(map(kernel.encode, records))
    write_files(case / "dump", {kernel.fifo_name("aiv", core): data})


def _write_tensors(job, is_worse):
    values = np.arange(16, dtype=np.float32).reshape(4, 4)
    _write_dump(job / "add", 0, [kernel.Tensor(values, desc) for desc in range(TENSOR_COUNT if is_worse else 2)])
    _write_dump(job / "norm", 0, [kernel.Tensor(values, 0), kernel.Tensor(values + (np.nan if is_worse else 1), 1)])


def _write_spans(job, is_worse):
    for block, (core, lengths) in enumerate(CYCLES.items()):
        launches = [
            kernel.launch({70000: cycles * (2 if is_worse else 1)}, 10**9 + number * 10**6, block=block)
            for number, cycles in enumerate(lengths)
        ]
        _write_dump(job / "matmul", core, [stamp for launch in launches for stamp in launch])
    if is_worse:
        stamps = [kernel.Stamp(70000 + step % 2, 10**9 + 10 * step, entry=10**9) for step in range(SPAN_COUNT + 1)]
        _write_dump(job / "loop", 0, stamps)


def _write_allocations(job, at, is_worse):
    """`big_pool` always holds more than `leaky` leaks."""
    HostLog(11, at).alloc(0x12C0_0000_0000, 4 << 30).write(job / "big_pool" / "log")
    log = HostLog(12, at).alloc(0x12C0_0000_0000, 64 << 20).alloc(0x12C1_0000_0000, 32 << 20).free(0x12C1_0000_0000)
    (log if is_worse else log.free(0x12C0_0000_0000)).write(job / "leaky" / "log")


def _write_benchmark(job, at, is_worse):
    """Of the two kernels named MatMul, the lighter gets slower; and `chat` does with 64 clients, but not with 16."""
    times = {"16,4096": 400, "8,1024": 200 if is_worse else 100}
    write_profile(
        job, [Launch("MatMul", us, shapes, step=step) for step in range(3) for shapes, us in times.items()], at
    )
    for model, clients, tpot_ms in (("alpha", 16, 20), ("chat", 16, 20), ("chat", 64, 30 if is_worse else 20)):
        result = serve_result(model, at, tpot_ms, max_concurrency=clients)
        write_files(job, {f"{model}-{at:%Y%m%d}-0200{clients % 60:02}.json": json.dumps(result).encode()})
