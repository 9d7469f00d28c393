import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kdump_etl.output.report import charts


def chart_of(values, **options):
    return charts.chart("title", [charts.Point(str(n), str(n), value) for n, value in enumerate(values)], **options)


@given(st.lists(st.none() | st.floats(), max_size=90))
def test_any_values_are_drawn_inside_the_frame(values):
    chart = chart_of(values)
    drawable = [value is not None and abs(value) < 1e300 for value in values]
    assert (chart is not None) == any(drawable)
    if chart:
        assert [mark.y is not None for mark in chart.marks] == drawable
        assert all(charts.TOP <= mark.y <= charts.BOTTOM for mark in chart.marks if mark.y is not None)
        assert len({text for _, text in chart.ticks}) == len(chart.ticks) <= 6
        assert len(chart.sparkline) == len(values)


@pytest.mark.parametrize(
    ("values", "as_bars", "ticks"),
    [
        ([124, 125, 181], False, ["120", "140", "160", "180", "200"]),
        ([1, 1], True, ["0", "1"]),
        ([0, 0], True, ["0", "1"]),
        ([0, 275], False, ["0", "100", "200", "300"]),
    ],
)
def test_the_axis_has_round_ticks(values, as_bars, ticks):
    assert [text for _, text in chart_of(values, as_bars=as_bars).ticks] == ticks


def test_a_sparkline_shows_steps_and_gaps():
    assert chart_of([0, None, math.nan, 0, 3]).sparkline == "▁  ▁█"
