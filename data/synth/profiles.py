"""Profiler tables and benchmark results, as torch_npu, msprof and vLLM write them."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

_PIPES = {"aic": ("mac", "scalar", "mte1", "mte2", "fixpipe"), "aiv": ("vec", "scalar", "mte2", "mte3")}
_COUNTERS = [
    heading
    for core, pipes in _PIPES.items()
    for heading in (
        "aicore_time(us)" if core == "aic" else "aiv_time(us)",
        f"{core}_total_cycles",
        *(f"{core}_{pipe}_{figure}" for pipe in pipes for figure in ("time(us)", "ratio")),
        f"{core}_icache_miss_rate",
    )
]
_TENSORS = [f"{side} {what}" for side in ("Input", "Output") for what in ("Shapes", "Data Types", "Formats")]
_HEADINGS = {
    "kernel_details": "Name,Type,OP State,Accelerator Core,Start Time(us),Duration(us),Wait Time(us)",
    "op_summary": "Op Name,OP Type,OP State,Task Type,Task Start Time(us),Task Duration(us),Task Wait Time(us)",
}


@dataclass(frozen=True)
class Launch:
    name: str
    duration_us: float
    shapes: str = "8,64"
    op_type: str | None = None
    task_type: str = "AI_CORE"
    wait_us: float = 2.0
    step: int | None = None


def _rows(launches: Iterable[Launch], at: datetime) -> Iterator[list[object]]:
    start_ns = round(at.replace(tzinfo=at.tzinfo or UTC).timestamp()) * 10**9
    for task_id, launch in enumerate(launches):
        start_ns += round(launch.wait_us * 1000)
        inputs = launch.shapes.count(";") + 1
        tensors = [f'"{launch.shapes}"', ";".join(["DT_BF16"] * inputs), ";".join(["ND"] * inputs)]
        share = 0.2 + task_id * 7 % 600 / 1000
        counters = [round(share * (1 if "ratio" in name else launch.duration_us), 3) for name in _COUNTERS]
        yield [
            *(launch.step, 4294967295, task_id % 65536, 2, launch.name, launch.op_type or launch.name, "dynamic"),
            *(launch.task_type, f"{start_ns // 1000}.{start_ns % 1000:03}\t", f"{launch.duration_us:.3f}"),
            *(f"{launch.wait_us:.3f}", 24, 0, "NO", *tensors, '"8,64"', "DT_BF16", "ND", "N/A", *counters, 0),
        ]
        start_ns += round(launch.duration_us * 1000)


def launch_table(launches: Iterable[Launch], at: datetime, table: str = "kernel_details") -> str:
    """With the 46 columns of level 1."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    ids = ["Step Id" if table == "kernel_details" else "Device_id", "Model ID", "Task ID", "Stream ID"]
    after = ["Block Dim", "Mix Block Dim", "HF32 Eligible", *_TENSORS, "Context ID", *_COUNTERS, "cube_utilization(%)"]
    writer.writerow([*ids, *_HEADINGS[table].split(","), *after])
    writer.writerows(_rows(launches, at))
    return text.getvalue()


def write_profile(
    folder: Path, launches: Iterable[Launch], at: datetime, *, rank: int = 0, peak_mb: float | None = None
) -> Path:
    """torch_npu's folder, whose name changes every night."""
    profile = folder / f"npu-host_{1000 + at.toordinal() % 9000 + rank}_{at:%Y%m%d%H%M%S}000_ascend_pt"
    tables = profile / "ASCEND_PROFILER_OUTPUT"
    tables.mkdir(parents=True)
    (tables / "kernel_details.csv").write_text(launch_table(launches, at), encoding="utf-8")
    info = {"config": {"common_config": {}, "experimental_config": {"_profiler_level": "Level1"}}, "rank_id": rank}
    (profile / f"profiler_info_{rank}.json").write_text(json.dumps(info), encoding="utf-8")
    if peak_mb is not None:
        readings = "".join(f"PTA+GE,{n}.0\t,{peak_mb * n / 2},{peak_mb * 1.25},NPU:0\n" for n in (1, 2))
        heading = "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Device Type\n"
        (tables / "memory_record.csv").write_text(heading + readings, encoding="utf-8")
    return profile


def serve_result(model: str, at: datetime, tpot_ms: float, ttft_ms: float = 200.0, **more: Any) -> dict[str, Any]:
    """64 requests of 512 and 256 tokens, 16 at a time."""
    duration = 4 * (ttft_ms + 255 * tpot_ms) / 1000
    settings = {"num_prompts": 64, "request_rate": "inf", "burstiness": 1.0, "max_concurrency": 16}
    counts = {"completed": 64, "failed": 0, "total_input_tokens": 32768, "total_output_tokens": 16384}
    rates = {"request_throughput": 64, "output_throughput": 16384, "total_token_throughput": 49152}
    latencies = {
        f"{figure}_{name}_ms": round(value * factor, 3)
        for name, value in (("ttft", ttft_ms), ("tpot", tpot_ms))
        for figure, factor in (("mean", 1.0), ("median", 0.98), ("std", 0.05), ("p99", 1.15))
    }
    return {
        "date": f"{at:%Y%m%d-%H%M%S}",
        "backend": "openai",
        "model_id": model,
        **settings,
        "duration": round(duration, 3),
        **counts,
        **{name: round(count / duration, 3) for name, count in rates.items()},
        **latencies,
        **more,
    }
