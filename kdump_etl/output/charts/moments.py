"""What happened from moment to moment in one run."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from kdump_etl.output.charts.drawing import Chart, box, colours, curve, dot, mark, rules
from kdump_etl.output.charts.scales import across, upward

_LANE = 18
_MOST_KEYS = 16
_STEPS_HEIGHT = 180


class Span(NamedTuple):
    lane: str
    name: str
    starts_at: float
    ends_at: float
    tip: str
    href: str | None = None
    is_marked: bool = False


class Step(NamedTuple):
    """A line has `value` from `at` until its next step."""

    line: str
    at: float
    value: float
    tip: str
    href: str | None = None


def timeline(title: str, spans: Sequence[Span], marked_means: str) -> Chart | None:
    """A row for each lane, and a colour for each name."""
    if not spans:
        return None
    x = across([at for span in spans for at in (span.starts_at, span.ends_at)])
    tops = {lane: place * _LANE for place, lane in enumerate(dict.fromkeys(span.lane for span in spans))}
    looks = colours(span.name for span in spans)
    shapes = []
    for span in sorted(spans, key=lambda span: span.is_marked):
        top, edge = tops[span.lane], "k-outlined" if span.is_marked else "k-tile"
        drawn = box(x(span.starts_at), x(span.ends_at), top + 2, top + _LANE - 2, edge)
        shapes.append(mark(span.tip, span.href, drawn, look=looks[span.name]))
    legend = [(look, name) for name, look in looks.items()][:_MOST_KEYS]
    legend += [("k-unshown", f"and {len(looks) - _MOST_KEYS:,} more")] * (len(looks) > _MOST_KEYS)
    legend += [("k-outlined", marked_means)] * any(span.is_marked for span in spans)
    lanes = [(top + _LANE / 2, lane) for lane, top in tops.items()]
    return Chart(title, len(tops) * _LANE, shapes, lanes, x.labels, legend)


def steps(title: str, changes: Sequence[Step]) -> Chart | None:
    """A line of steps for each name."""
    if not changes:
        return None
    x = across([step.at for step in changes])
    y = upward([0, *(step.value for step in changes)], _STEPS_HEIGHT)
    looks = colours(step.line for step in changes)
    shapes = rules(y.labels)
    for line, look in looks.items():
        places = [(x(step.at), y(step.value)) for step in changes if step.line == line]
        corners = [corner for (_, held), place in pairwise(places) for corner in ((place[0], held), place)]
        shapes.append(curve([places[0], *corners], _STEPS_HEIGHT, look))
    shapes += [mark(step.tip, step.href, dot(x(step.at), y(step.value), 2), look=looks[step.line]) for step in changes]
    return Chart(title, _STEPS_HEIGHT, shapes, y.labels, x.labels, [(look, line) for line, look in looks.items()])
