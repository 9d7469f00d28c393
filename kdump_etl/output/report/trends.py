"""The run's metrics and its heaviest kernels, each with its chart, whether or not they got worse."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile

from kdump_etl.derive.session import Session
from kdump_etl.output.report.charts import Chart, Point, chart

#: Of metrics, and of kernels.
_MOST_CHARTS = 9


@dataclass(frozen=True)
class Trends:
    title: str
    charts: list[Chart]
    #: How many more there are, and the view that has them all.
    hidden_count: int
    view: str


def trends(session: Session, run_id: str, runs: Mapping[str, str]) -> list[Trends]:
    """`runs` gives the label of each run to plot."""
    rows = session.rows("from internal.trends($run, $most)", {"run": run_id, "most": _MOST_CHARTS})
    found = []
    for title, measure, view in (("Benchmarks", "metric", "metric_history"), ("Kernels", "kernel", "timing_history")):
        if chosen := [row for row in rows if row["measure"] == measure]:
            charts = [chart(row["title"], _points(row["nights"], runs)) for row in chosen]
            found.append(Trends(title, list(filter(None, charts)), chosen[0]["thing_count"] - len(chosen), view))
    return found


def _points(nights: Mapping[str, Mapping[str, float]], runs: Mapping[str, str]) -> list[Point]:
    """The runs of a rise that still lasts are marked."""
    bad = set(takewhile(lambda run_id: nights.get(run_id, {}).get("is_worse"), reversed(list(runs))))
    return [Point(run_id, label, nights.get(run_id, {}).get("value"), run_id in bad) for run_id, label in runs.items()]
