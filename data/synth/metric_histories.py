"""Generated histories of a suite of metrics: noise of 0.5 to 8%, with steps, creeps and outliers planted in it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HISTORY_NIGHTS, JUDGED_NIGHTS = 30, 20
_CREEP_A_NIGHT = 0.005
_OUTLIER_SPREADS = 10
#: Student's t with three degrees of freedom, whose standard deviation this makes 1.
_HEAVY_FREEDOM, _HEAVY_SCALE = 3, 3**-0.5


@dataclass(frozen=True)
class Suite:
    #: By metric and night.
    values: NDArray[np.float64]
    #: By metric: 1 for a latency, which is worse when it rises, and -1 for a throughput.
    worse_ways: NDArray[np.int64]
    #: By metric: `quiet`, `creep`, `outlier`, or a step such as `step 7`, in spreads. Each begins after the history.
    changes: list[str]

    def write(self, drop: Path, name: str) -> list[Path]:
        """A CSV for each night. Every metric is a case of its own."""
        drop.mkdir(parents=True, exist_ok=True)
        paths = [drop / f"{name}-{night:03}.csv" for night in range(self.values.shape[1])]
        for path, values in zip(paths, self.values.T, strict=True):
            rows = (
                f"m{number},result,{value:.6g},{'lower' if way > 0 else 'higher'}\n"
                for number, (value, way) in enumerate(zip(values, self.worse_ways, strict=True))
            )
            path.write_text("case,metric,value,better\n" + "".join(rows), encoding="utf-8")
        return paths


def generate_suite(seed: int, changes: list[str], *, has_heavy_tails: bool = False) -> Suite:
    random, nights = np.random.default_rng(seed), HISTORY_NIGHTS + JUDGED_NIGHTS
    most_noise = np.array([0.01 if change == "creep" else 0.08 for change in changes])
    spreads = np.exp(random.uniform(np.log(0.005), np.log(most_noise)))
    ways, shape = random.choice([-1, 1], len(changes)), (len(changes), nights)
    noise = random.standard_t(_HEAVY_FREEDOM, shape) * _HEAVY_SCALE if has_heavy_tails else random.normal(size=shape)
    since = np.maximum(np.arange(nights) - HISTORY_NIGHTS + 1, 0)
    worsening = np.zeros(shape)
    for number, change in enumerate(changes):
        if change == "creep":
            worsening[number] = _CREEP_A_NIGHT * since
        elif change == "outlier":
            worsening[number] = _OUTLIER_SPREADS * spreads[number] * (since == 1)
        elif change != "quiet":
            worsening[number] = float(change.removeprefix("step ")) * spreads[number] * (since > 0)
    usual = 10 ** random.uniform(0, 4, (len(changes), 1))
    return Suite(usual * (1 + spreads[:, None] * noise) * (1 + ways[:, None] * worsening), ways, changes)
