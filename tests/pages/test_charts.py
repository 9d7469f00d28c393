import math
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kdump_etl.output import charts

MARKUP = '"><script>window.ran=1</script>'


def chart_of(values, **options):
    points = [charts.Point(str(n), str(n), value, href=f"?run={n}") for n, value in enumerate(values)]
    return charts.by_night("title", points, **options)


def drawn(chart):
    return ElementTree.fromstring(chart.__html__())


@given(st.lists(st.none() | st.floats(), max_size=90), st.booleans())
def test_every_value_is_a_link_inside_the_frame(values, as_bars):
    chart = chart_of(values, as_bars=as_bars)
    links = [f"?run={n}" for n, value in enumerate(values) if value is not None]
    assert (chart is not None) == bool(links)
    if chart:
        picture = drawn(chart)
        assert [link.get("href") for link in picture.iter("a")] == links
        assert all(0 <= float(dot.get("cy")) <= chart.height for dot in picture.iter("circle"))
        assert all(0 <= float(bar.get("y")) <= chart.height for bar in picture.iter("rect"))
        assert len({text for _, text in chart.left_labels}) == len(chart.left_labels) <= 6
        assert len(chart.sparkline) == len(values)


@pytest.mark.parametrize(
    ("values", "as_bars", "ticks"),
    [
        ([124, 125, 181], False, ["120", "140", "160", "180", "200"]),
        ([1, 1], True, ["0", "1"]),
        ([0, 0], True, ["0", "1"]),
        ([0.02, 0.25], True, ["0", "0.1", "0.2", "0.3"]),
        ([0, 275], False, ["0", "100", "200", "300"]),
        ([2e-7, 4e-7], False, ["2e-07", "3e-07", "4e-07"]),
    ],
)
def test_the_axis_has_round_ticks(values, as_bars, ticks):
    assert [text for _, text in chart_of(values, as_bars=as_bars).left_labels] == ticks


def test_a_sparkline_shows_steps_gaps_and_nan():
    assert chart_of([0, None, math.nan, 0, 3]).sparkline == "▁ x▁█"


@pytest.mark.parametrize(
    "chart",
    [
        charts.by_night(MARKUP, [charts.Point(MARKUP, MARKUP, math.nan, href=MARKUP, remark=MARKUP)]),
        charts.by_night(MARKUP, [charts.Point(MARKUP, MARKUP, 1, href=MARKUP, others={MARKUP: 2})]),
        charts.bars(MARKUP, [charts.Bar(MARKUP, 0, href=MARKUP)], MARKUP),
        charts.histogram(MARKUP, [charts.Bin(1, 1, 5, MARKUP)]),
        charts.error_map(MARKUP, [charts.Cell(0, 0, 0, 0, None, None, 1, 1, 1, MARKUP)]),
        charts.timeline(MARKUP, [charts.Span(MARKUP, MARKUP, 0, 0, MARKUP, MARKUP, is_marked=True)], MARKUP),
        charts.steps(MARKUP, [charts.Step(MARKUP, 0, 0, MARKUP, MARKUP)]),
    ],
)
def test_a_chart_of_one_thing_has_its_link_and_its_tip_and_text_stays_text(chart):
    picture = drawn(chart)
    [link] = picture.iter("a")
    assert (link.get("href"), picture.findtext("figcaption")) == (MARKUP, MARKUP)
    assert link.findtext("title")
    assert not list(picture.iter("script"))
