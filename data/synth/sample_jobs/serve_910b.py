"""A serving benchmark, with a profile of three decoding steps. One kernel gets slower, and the throughput with it."""

import json

import numpy as np

from synth.archives import write_files
from synth.profiles import Launch, serve_result, write_profile
from synth.sample_jobs import Night

SLOW_ATTENTION_FROM = 13
_SLOWDOWN = 1.35
_ATTENTION = Launch("IncreFlashAttention", 210, "16,1,4096;16,768,1024;16,768,1024", task_type="MIX_AIC")
_LAYER = (
    Launch("RmsNorm", 9, "16,4096;4096", task_type="AI_VECTOR_CORE"),
    Launch("MatMulV2", 62, "16,4096;6144,4096"),
    _ATTENTION,
    Launch("MatMulV2", 185, "16,4096;24576,4096"),
    Launch("SwiGlu", 12, "16,24576", task_type="AI_VECTOR_CORE"),
    Launch("MatMulV2", 98, "16,12288;4096,12288"),
)
_LAYERS, _STEPS = 32, 3


def write(night: Night) -> None:
    random = np.random.default_rng([night.number, 13])
    slowdown = _SLOWDOWN if night.number >= SLOW_ATTENTION_FROM else 1
    usual = {launch: launch.duration_us * (slowdown if launch is _ATTENTION else 1) for launch in _LAYER}
    launches = [
        Launch(launch.name, time * random.normal(1, 0.02), launch.shapes, task_type=launch.task_type, step=step)
        for step in range(_STEPS)
        for launch, time in usual.items()
    ]
    folder, at = night.folder / "serve-910b", night.started_at
    write_profile(folder, launches, at, peak_mb=21_500)
    tpot_ms, ttft_ms = _LAYERS * sum(usual.values()) / 1000 * random.normal(1, 0.004), random.normal(210, 6)
    result = serve_result("example/chat-7b", at, tpot_ms, ttft_ms)
    write_files(folder, {f"chat-7b-{at:%Y%m%d-%H%M%S}.json": json.dumps(result, indent=1).encode()})
