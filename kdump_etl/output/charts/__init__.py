"""The charts of the report and the dashboard, as inline SVG that needs no script. A page that has one needs `STYLE`."""

from kdump_etl.output.charts.amounts import Bar, Bin, Cell, bars, error_map, histogram
from kdump_etl.output.charts.drawing import STYLE, Chart
from kdump_etl.output.charts.moments import Span, Step, steps, timeline
from kdump_etl.output.charts.nights import NightChart, Point, by_night
from kdump_etl.output.charts.scales import figure

__all__ = [
    "STYLE",
    "Bar",
    "Bin",
    "Cell",
    "Chart",
    "NightChart",
    "Point",
    "Span",
    "Step",
    "bars",
    "by_night",
    "error_map",
    "figure",
    "histogram",
    "steps",
    "timeline",
]
