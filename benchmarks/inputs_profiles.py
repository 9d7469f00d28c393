"""A large profile."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np

from synth.profiles import Launch, write_profile

_KERNELS = 400
_LAUNCHES_IN_A_STEP = 5000


def _launches(count: int) -> Iterator[Launch]:
    random = np.random.default_rng(0)
    usual_us = random.lognormal(3, 1.2, _KERNELS)
    for number, (noise, wait_us) in enumerate(
        zip(random.normal(1, 0.03, count), random.exponential(5, count), strict=True)
    ):
        kernel = number % _KERNELS
        name = f"aclnnOperator{kernel // 4}_Operator{kernel // 4}AiCore_Operator"
        shapes = f"{8 << kernel % 4},4096;4096,4096;4096"
        yield Launch(
            name, usual_us[kernel] * noise, shapes, "Operator", wait_us=wait_us, step=number // _LAUNCHES_IN_A_STEP
        )


def one_large_profile(run: Path, launch_count: int) -> Path:
    write_profile(run, _launches(launch_count), datetime(2026, 1, 1))
    return run
