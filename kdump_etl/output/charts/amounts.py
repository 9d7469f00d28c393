"""How much there is of each thing, of each value, or at each place of a tensor."""

from collections.abc import Sequence
from typing import NamedTuple

from kdump_etl.output.charts.drawing import Chart, box, element, mark, rules
from kdump_etl.output.charts.scales import across, figure, is_drawable, upward
from kdump_etl.wording import counted

_BAR_ROW = 32
_HISTOGRAM_HEIGHT = 140
_MAP_HEIGHT, _TALLEST_CELL = 288, 24
#: The opacity of no error, and of the least that is one.
_NO_ERROR, _LEAST_ERROR = 0.06, 0.2


class Bar(NamedTuple):
    name: str
    value: float
    is_bad: bool = False
    href: str | None = None


class Bin(NamedTuple):
    low: float
    high: float
    element_count: int
    href: str | None = None


class Cell(NamedTuple):
    """A row of `tensor_error_map`."""

    first_row: int
    last_row: int
    first_column: int
    last_column: int
    max_abs_error: float | None
    mean_abs_error: float | None
    mismatch_count: int
    nonfinite_mismatch_count: int
    element_count: int
    href: str | None = None


def bars(title: str, named: Sequence[Bar], unit: str) -> Chart | None:
    """A bar under each name. Negative ones point left."""
    if not (named := [bar for bar in named if is_drawable(bar.value)]):
        return None
    x = across([0, *(bar.value for bar in named)])
    shapes = []
    for place, bar in enumerate(named):
        top, text = place * _BAR_ROW, f"{figure(bar.value, unit)}: {bar.name}"
        row = box(0, 100, top, top + _BAR_ROW, "k-column")
        name = element("svg", element("text", text, y=top + 12), look="k-name")
        drawn = box(x(0), x(bar.value), top + 16, top + 27, rx=2)
        shapes.append(mark(text, bar.href, row, name, drawn, look="k-marked" * bar.is_bad))
    return Chart(title, len(named) * _BAR_ROW, shapes, bottom_labels=x.labels)


def histogram(title: str, bins: Sequence[Bin]) -> Chart | None:
    if not (bins := [one for one in bins if is_drawable(one.low) and is_drawable(one.high)]):
        return None
    y = upward([0, *(one.element_count for one in bins)], _HISTOGRAM_HEIGHT, whole=True)
    # Values may differ only in their last digits, so the bins fill the width whatever their range.
    width = 100 / len(bins)
    shapes = rules(y.labels)
    for place, one in enumerate(bins):
        if one.element_count:
            left, right = place * width, (place + 1) * width
            tip = f"{figure(one.low)} to {figure(one.high)}: {counted(one.element_count, 'element')}"
            drawn = box(left, right, min(y(one.element_count), y.start - 2), y.start, "k-tile")
            shapes.append(mark(tip, one.href, box(left, right, 0, y.start, "k-column"), drawn))
    edges = [*(one.low for one in bins), bins[-1].high]
    digits = next((digits for digits in range(3, 9) if len({f"{e:.{digits}g}" for e in edges}) == len(set(edges))), 9)
    labels = [(round(place * width, 2), f"{edge:.{digits}g}") for place, edge in enumerate(edges)]
    return Chart(title, _HISTOGRAM_HEIGHT, shapes, y.labels, labels)


def error_map(title: str, cells: Sequence[Cell]) -> Chart | None:
    """The stronger a cell's colour, the greater its error."""
    if not cells:
        return None
    rows = {first: place for place, first in enumerate(sorted({cell.first_row for cell in cells}))}
    columns = {first: place for place, first in enumerate(sorted({cell.first_column for cell in cells}))}
    width, height = 100 / len(columns), min(_MAP_HEIGHT // len(rows), _TALLEST_CELL)
    greatest = max(cell.max_abs_error or 0 for cell in cells)
    shapes = []
    for cell in cells:
        left, top, error = columns[cell.first_column] * width, rows[cell.first_row] * height, cell.max_abs_error
        if cell.nonfinite_mismatch_count or error == greatest > 0:
            opacity = 1.0
        else:
            opacity = _LEAST_ERROR + (1 - _LEAST_ERROR) * error / greatest if error else _NO_ERROR
        drawn = box(left, left + width, top, top + height, "k-tile", opacity=f"{opacity:.2f}")
        shapes.append(
            mark(_cell_tip(cell), cell.href, drawn, look="k-marked" if cell.nonfinite_mismatch_count else None)
        )
    left_labels = [((place + 0.5) * height, str(first)) for first, place in rows.items()][:: 1 + 20 // height]
    bottom_labels = [(round((place + 0.5) * width, 2), str(first)) for first, place in columns.items()]
    legend = [("k-colour0", f"greatest absolute error: {figure(greatest)}")]
    legend *= any(cell.max_abs_error is not None for cell in cells)
    legend += [("k-marked", "NaN or Inf differ")] * any(cell.nonfinite_mismatch_count for cell in cells)
    return Chart(title, len(rows) * height, shapes, left_labels, bottom_labels, legend)


def _cell_tip(cell: Cell) -> str:
    told = [f"{cell.mismatch_count:,} of {cell.element_count:,} beyond tolerance"]
    if cell.nonfinite_mismatch_count:
        told.append(f"{cell.nonfinite_mismatch_count:,} NaN or Inf")
    if cell.max_abs_error and cell.mean_abs_error is not None:
        told.append(f"greatest error {figure(cell.max_abs_error)}, mean {figure(cell.mean_abs_error)}")
    place = f"rows {cell.first_row} to {cell.last_row}, columns {cell.first_column} to {cell.last_column}"
    return f"{place}: {'; '.join(told)}"
