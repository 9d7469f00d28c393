"""One value for each run, oldest first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from markupsafe import Markup

from kdump_etl.output.charts.drawing import Chart, box, colours, curve, dot, element, mark, rules
from kdump_etl.output.charts.scales import Scale, figure, is_drawable, upward

_BLOCKS = "▁▂▃▄▅▆▇█"
_WIDEST_BAR = 5


@dataclass(frozen=True)
class Point:
    """What one run measured. `value` is None where it recorded nothing. NaN and Inf are marked with a cross."""

    run_id: str
    label: str
    value: float | None
    is_bad: bool = False
    href: str | None = None
    #: What earlier runs lead us to expect, and the worst that is still taken for noise.
    usual: float | None = None
    limit: float | None = None
    #: More words for its tip. Of a cross, they also go in the legend.
    remark: str = ""
    #: Values of further lines, by their names.
    others: Mapping[str, float | None] = field(default_factory=dict)

    @property
    def further(self) -> dict[str, float]:
        named = {**self.others, "usual": self.usual, "limit": self.limit}
        return {name: value for name, value in named.items() if value is not None and is_drawable(value)}


@dataclass(frozen=True, kw_only=True)
class NightChart(Chart):
    points: Sequence[Point]
    #: The same picture as one character per run.
    sparkline: str


def by_night(title: str, points: Sequence[Point], *, as_bars: bool = False, height: int = 84) -> NightChart | None:
    """None if no run has a value."""
    measured = [(place, point, point.value) for place, point in enumerate(points) if point.value is not None]
    if not measured:
        return None
    values = [one for _, point, value in measured for one in (value, *point.further.values()) if is_drawable(one)]
    is_count = as_bars and all(value == round(value) for value in values)
    y = upward([*values, 0] if as_bars or not values else values, height, whole=is_count)
    slot = 100 / len(points)
    xs = [round(slot * (place + 0.5), 2) for place in range(len(points))]
    others = colours(["", *(name for point in points for name in point.others)])
    del others[""]
    left_labels = y.labels if values else []

    shapes = [*_backdrop(points, xs, y), *rules(left_labels)]
    for name, look in {**others, "limit": "k-limit"}.items():
        if places := [(xs[place], y(point.further[name])) for place, point, _ in measured if name in point.further]:
            shapes.append(curve(places, height, look))
    for drawable, stretch in groupby(() if as_bars else measured, lambda night: is_drawable(night[2])):
        if drawable:
            shapes.append(curve([(xs[place], y(value)) for place, _, value in stretch], height, "k-colour0"))
    for place, point, value in measured:
        column = box(slot * place, slot * (place + 1), 0, height, "k-column")
        dots = [dot(xs[place], y(point.further[name]), 2, others[name]) for name in others if name in point.further]
        shape = _shape(value, xs[place], y, min(slot * 0.64, _WIDEST_BAR) if as_bars else None)
        shapes.append(mark(_tip(point, value), point.href, column, *dots, shape, look="k-marked" * point.is_bad))

    legend = [(look, name) for name, look in others.items()]
    legend += [("k-limit", "limit of noise")] * any("limit" in point.further for _, point, _ in measured)
    crosses = [point.remark or figure(value) for _, point, value in measured if not is_drawable(value)]
    legend += [("k-cross", ", ".join(dict.fromkeys(crosses)))] * bool(crosses)
    bottom_labels = [(x, point.label) for x, point in zip(xs, points, strict=True)]
    sparkline = "".join(_block(point.value, y) for point in points)
    return NightChart(title, height, shapes, left_labels, bottom_labels, legend, points=points, sparkline=sparkline)


def _backdrop(points: Sequence[Point], xs: Sequence[float], y: Scale) -> Iterator[Markup]:
    """A wash behind the bad runs, and a band from what is usual to the limit."""
    slot = 100 / len(points)
    for is_bad, stretch in groupby(range(len(points)), lambda place: points[place].is_bad):
        if is_bad and (places := list(stretch)):
            yield box(slot * places[0], slot * (places[-1] + 1), y.start, y.end, "k-wash")
    judged = [(x, point.further) for x, point in zip(xs, points, strict=True) if point.value is not None]
    if judged := [(x, further) for x, further in judged if {"usual", "limit"} <= further.keys()]:
        there, back = [(x, y(one["usual"])) for x, one in judged], [(x, y(one["limit"])) for x, one in judged[::-1]]
        yield curve([*there, *back], round(y.start), "k-band")


def _shape(value: float, x: float, y: Scale, bar_width: float | None) -> Markup:
    if not is_drawable(value):
        return element("text", "\N{MULTIPLICATION SIGN}", look="k-cross", x=f"{x}%", y=12)
    if bar_width and value:
        return box(x - bar_width / 2, x + bar_width / 2, y(value), y(0), rx=2)
    return dot(x, y(value), 2.2 if bar_width else 3.2)


def _tip(point: Point, value: float) -> str:
    further = [f"{name} {figure(other)}" for name, other in point.further.items()]
    told = [figure(value) if is_drawable(value) or not point.remark else "", *further, point.remark]
    return f"{point.run_id}: {'; '.join(filter(None, told))}"


def _block(value: float | None, y: Scale) -> str:
    if value is None:
        return " "
    return _BLOCKS[round((1 - y(value) / y.start) * (len(_BLOCKS) - 1))] if is_drawable(value) else "x"
