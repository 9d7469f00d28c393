"""The geometry of the report's charts. `templates/parts.html.j2` draws them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 460, 112
#: The plot's edges inside the picture.
LEFT, RIGHT, TOP, BOTTOM = 52, WIDTH - 6, 10, HEIGHT - 22
_LABELS = 4
_BLOCKS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Point:
    """What one run measured. `value` is None where it recorded nothing."""

    run_id: str
    label: str
    value: float | None
    is_bad: bool = False


@dataclass(frozen=True)
class Mark:
    point: Point
    x: float
    y: float | None
    is_labelled: bool


@dataclass(frozen=True)
class Chart:
    title: str
    as_bars: bool
    marks: list[Mark]
    #: Height and text of each grid line.
    ticks: list[tuple[float, str]]
    #: Width that one run takes.
    step: float

    @property
    def sparkline(self) -> str:
        """The same picture as one character per run."""
        return "".join(
            " " if mark.y is None else _BLOCKS[round((BOTTOM - mark.y) / (BOTTOM - TOP) * (len(_BLOCKS) - 1))]
            for mark in self.marks
        )


def chart(title: str, points: Sequence[Point], *, as_bars: bool = False) -> Chart | None:
    """Lay out one value per run, oldest first. None if no run has a value."""
    values = [value for point in points if (value := _finite(point.value)) is not None]
    if not values:
        return None
    ticks = _ticks(0 if as_bars else min(values), max(values), whole=as_bars)
    step = (RIGHT - LEFT) / len(points)
    labelled = range(len(points) - 1, -1, -math.ceil(len(points) / _LABELS))

    def height(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    marks = []
    for index, point in enumerate(points):
        value = _finite(point.value)
        x = round(LEFT + step * (index + 0.5), 1)
        marks.append(Mark(point, x, None if value is None else height(value), index in labelled))
    return Chart(title, as_bars, marks, [(height(tick), f"{tick:.6g}") for tick in ticks], round(step, 1))


def _finite(value: float | None) -> float | None:
    # The bound keeps the difference of two values finite too.
    return value if value is not None and abs(value) < 1e300 else None


def _ticks(low: float, high: float, *, whole: bool) -> list[float]:
    """A few round values that enclose the range."""
    # A nearly flat line must look flat, so the axis spans at least a fiftieth of the values.
    span = max(high - low, max(abs(low), abs(high)) / 50, 1e-300) if low or high else 1
    decade = 10.0 ** math.floor(math.log10(span / 3))
    step = next(decade * factor for factor in (1, 2, 5, 10, 20) if decade * factor >= span / 3)
    step = max(step, 1) if whole else step
    first = math.floor(low / step)
    return [number * step for number in range(first, max(math.ceil(high / step), first + 1) + 1)]
