"""A figure from run to run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from kdump_etl.derive.session import Session
from kdump_etl.output.charts import NightChart, Point, by_night
from kdump_etl.output.parts.links import Links


@dataclass(frozen=True)
class Trend:
    """Of a benchmark's metric or a profiled kernel."""

    title: str
    job: str
    case_name: str
    metric: str
    points: Sequence[Point]

    def chart(self, links: Links) -> NightChart | None:
        thing = self.job, self.case_name, self.metric
        return by_night(self.title, [replace(point, href=links.metric(point.run_id, *thing)) for point in self.points])


@dataclass(frozen=True)
class Trends:
    noun: str
    shown: list[Trend]
    #: How many there are, and the view that has them all.
    total: int
    view: str


def trends(session: Session, run_id: str, runs: Mapping[str, str], most: int) -> list[Trends]:
    """The run's metrics and its heaviest kernels, whether or not they got worse. `runs` labels the runs to plot."""
    rows = session.rows("from internal.trends($run, $most)", {"run": run_id, "most": most})
    found = []
    for measure, view in (("metric", "metric_history"), ("kernel", "timing_history")):
        if chosen := [row for row in rows if row["measure"] == measure]:
            shown = [
                Trend(row["title"], row["job"], row["case_name"], row["metric"], _points(row["nights"], runs))
                for row in chosen
            ]
            found.append(Trends(measure, shown, chosen[0]["thing_count"], view))
    return found


def _points(nights: Mapping[str, Mapping[str, float]], runs: Mapping[str, str]) -> list[Point]:
    """The runs of a rise that still lasts are marked."""
    bad = set(takewhile(lambda run_id: nights.get(run_id, {}).get("is_worse"), reversed(list(runs))))
    return [Point(run_id, label, nights.get(run_id, {}).get("value"), run_id in bad) for run_id, label in runs.items()]
