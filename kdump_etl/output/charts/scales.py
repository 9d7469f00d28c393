"""Where a number lies on an axis, and how it is written."""

import math
from collections.abc import Collection
from dataclasses import dataclass

#: Beyond this, the difference of two numbers may not be finite.
_LARGEST = 1e300


def figure(value: float, unit: str | None = None) -> str:
    """Six digits at most after the first that is not zero, so that no small number reads as 0."""
    if math.isnan(value):
        return "NaN"
    digits = f"{value:,.0f}" if 1e5 <= abs(value) < 1e12 else f"{value:,.6g}".replace("inf", "Inf")
    return f"{digits} {unit}" if unit else digits


def is_drawable(value: float) -> bool:
    return abs(value) < _LARGEST


@dataclass(frozen=True)
class Scale:
    """An axis on which `low` lies at `start` and `high` at `end`."""

    low: float
    high: float
    start: float
    end: float
    ticks: list[float]

    def __call__(self, value: float) -> float:
        return round(self.start + (self.end - self.start) * ((value - self.low) / (self.high - self.low)), 2)

    @property
    def labels(self) -> list[tuple[float, str]]:
        return [(self(tick), figure(tick)) for tick in self.ticks]


def upward(values: Collection[float], height: int, *, whole: bool = False) -> Scale:
    """In pixels from the top, between round numbers."""
    ticks = _ticks(min(values), max(values), 3, whole=whole)
    return Scale(ticks[0], ticks[-1], height, 0, ticks)


def across(values: Collection[float]) -> Scale:
    """In percent of the width, which the values fill."""
    low, high = min(values), max(values)
    ticks = _ticks(low, high, 8, whole=False)
    inside = [tick for tick in ticks if low <= tick <= high]
    return Scale(low, high, 0, 100, inside) if len(inside) > 1 else Scale(ticks[0], ticks[-1], 0, 100, ticks)


def _ticks(low: float, high: float, count: int, *, whole: bool) -> list[float]:
    """Round values that enclose the range in about `count` steps."""
    # A nearly flat line must look flat, so the axis spans at least a fiftieth of the values.
    span = max(high - low, max(abs(low), abs(high)) / 50, 1 / _LARGEST) if low or high else 1
    decade = 10.0 ** math.floor(math.log10(span / count))
    step = next(decade * factor for factor in (1, 2, 5, 10, 20) if decade * factor >= span / count)
    step = max(step, 1) if whole else step
    first = math.floor(low / step)
    return [number * step for number in range(first, max(math.ceil(high / step), first + 1) + 1)]
