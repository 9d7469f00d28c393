"""The frame of every chart, and the shapes in it.

A place across is in percent of the width, and a place down is in pixels. So a chart fills any width, and its text
keeps its size.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files

from markupsafe import Markup, escape

STYLE = Markup(files(__package__).joinpath("charts.css").read_text(encoding="utf-8"))
_COLOUR_COUNT = 8
#: A narrow chart shows every other one.
_MOST_BOTTOM_LABELS = 8
_DIGIT_PIXELS = 6.5
#: Where a server forbids the style sheet, as Jenkins does, these shapes would be black and hide the rest.
_UNSTYLED: dict[str, dict[str, object]] = {
    "k-column": {"opacity": 0},
    "k-wash": {"fill": "none"},
    "k-band": {"fill": "none"},
}

#: A place on an axis, and its text.
Label = tuple[float, str]


@dataclass(frozen=True)
class Chart:
    title: str
    height: int
    shapes: Sequence[Markup]
    left_labels: Sequence[Label] = ()
    bottom_labels: Sequence[Label] = ()
    #: The CSS class and the meaning of each kind of shape.
    legend: Sequence[tuple[str, str]] = ()

    def __html__(self) -> Markup:
        every = math.ceil(len(self.bottom_labels) / _MOST_BOTTOM_LABELS) or 1
        bottom = self.bottom_labels[::-every]
        labels = [element("text", text, look="k-left", x=-8, y=round(y + 4, 1)) for y, text in self.left_labels]
        for place, (x, text) in enumerate(bottom):
            look = "k-bottom k-roomy" if place % 2 and len(bottom) > _MOST_BOTTOM_LABELS / 2 else "k-bottom"
            labels.append(element("text", text, look=look, x=f"{x}%", y=self.height + 17))
        left = max((len(text) + 2 for _, text in self.left_labels), default=0) * _DIGIT_PIXELS
        overhang = max((len(text) for _, text in bottom), default=0) * _DIGIT_PIXELS / 2
        picture = element(
            "svg",
            *self.shapes,
            *labels,
            width="90%",
            height=self.height,
            overflow="visible",
            role="group",
            aria_label=self.title,
        )
        keys = [element("span", element("i", look=look), meaning) for look, meaning in self.legend]
        margins = f"padding:8px {overhang:.0f}px {22 * bool(bottom)}px {max(left, overhang):.0f}px"
        return element(
            "figure",
            element("figcaption", self.title),
            element("div", picture, style=margins),
            element("div", *keys, look="k-keys") if keys else "",
            look="k-chart",
        )


def element(tag: str, *children: str, look: str | None = None, **attributes: object) -> Markup:
    """Whatever is not `Markup` stays text. `look` is the CSS class."""
    written = "".join(
        f' {name.replace("_", "-")}="{escape(value)}"'
        for name, value in {"class": look, **attributes}.items()
        if value is not None
    )
    return Markup(f"<{tag}{written}>{''.join(map(escape, children))}</{tag}>")


def mark(tip: str, href: str | None, *shapes: Markup, look: str | None = None) -> Markup:
    """Shapes that tell what they are, and lead to `href` if there is one."""
    return element("a" if href else "g", element("title", tip), *shapes, look=f"k-mark {look or ''}".strip(), href=href)


def box(left: float, right: float, top: float, bottom: float, look: str | None = None, **more: object) -> Markup:
    """Even a box of no width shows."""
    (left, right), (top, bottom) = sorted((left, right)), sorted((top, bottom))
    width, height = f"{max(right - left, 0.15):.2f}%", f"{bottom - top:.4g}"
    more.update(_UNSTYLED.get(look or "", {}))
    return element("rect", look=look, x=f"{left:.2f}%", y=f"{top:.5g}", width=width, height=height, **more)


def dot(x: float, y: float, radius: float, look: str | None = None) -> Markup:
    return element("circle", look=look, cx=f"{x}%", cy=y, r=radius)


def rules(labels: Iterable[Label]) -> list[Markup]:
    return [element("line", x2="100%", y1=y, y2=y) for y, _ in labels]


def curve(places: Iterable[tuple[float, float]], height: int, look: str) -> Markup:
    """A polyline cannot be placed in percent, so it lies in a picture of its own that is stretched."""
    line = element("polyline", look=look, fill="none", points=" ".join(f"{x},{y}" for x, y in places))
    return element("svg", line, viewBox=f"0 0 100 {height}", preserveAspectRatio="none")


def colours(names: Iterable[str]) -> dict[str, str]:
    """A CSS class for each name, in the order in which they first come."""
    return {name: f"k-colour{number % _COLOUR_COUNT}" for number, name in enumerate(dict.fromkeys(names))}
