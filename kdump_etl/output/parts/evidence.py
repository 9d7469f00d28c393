"""A regression's chart and its rows of evidence, from the `_evidence` macros of `sql/7_answers/display`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import pyarrow as pa

from kdump_etl.answers.gate.kinds import kinds
from kdump_etl.answers.gate.verdict import Regression
from kdump_etl.derive.json_values import json_records
from kdump_etl.derive.session import Session
from kdump_etl.output.charts import NightChart, Point, by_night
from kdump_etl.output.parts.links import Links
from kdump_etl.output.parts.listing import Listing, listing_of

Row = dict[str, Any]
#: Of each of the two runs.
_MOST_ROWS = 8
_MEMORY_NAMES = {"peak_bytes": "Peak memory", "peak_allocated_bytes": "Peak memory", "live_bytes": "Memory never freed"}


@dataclass(frozen=True)
class Exhibit:
    regression: Regression
    title: str
    points: list[Point]
    #: The first rows of the judged run, and of a run before the regression.
    rows: Listing

    def chart(self, links: Links) -> NightChart | None:
        points = [replace(point, href=links.evidence(point.run_id, self.regression)) for point in self.points]
        return by_night(self.title, points, as_bars=kinds()[self.regression.kind].is_count)


def exhibits(session: Session, regressions: Sequence[Regression], runs: Mapping[str, str]) -> list[Exhibit]:
    """`runs` gives the label of each run to plot. There is one query for each macro, not for each regression."""
    rows_of: dict[int, list[Row]] = defaultdict(list)
    if baselines := {one.baseline_run_id for one in regressions if one.baseline_run_id} - set(runs):
        session = session.of_runs({*runs, *baselines})
    for macro in filter(None, {kinds()[regression.kind].evidence_macro for regression in regressions}):
        wanted = {number: one for number, one in enumerate(regressions) if kinds()[one.kind].evidence_macro == macro}
        for row in _evidence_rows(session, macro, wanted):
            rows_of[row.pop("regression_no")].append(row)
    return [_exhibit(one, rows_of[number], runs) for number, one in enumerate(regressions)]


def _evidence_rows(session: Session, macro: str, wanted: Mapping[int, Regression]) -> list[Row]:
    columns = {
        name: pa.array([getattr(regression, name) for regression in wanted.values()], pa.string())
        for name in ("run_id", "baseline_run_id", "kind", "job", "case_name", "subject")
    }
    columns["value"] = pa.array([regression.value for regression in wanted.values()], pa.float64())
    session.connection.register("wanted_regressions", pa.table({"regression_no": list(wanted), **columns}))
    return json_records(session.sql(f"from {macro}('wanted_regressions')"))


def _exhibit(regression: Regression, rows: list[Row], runs: Mapping[str, str]) -> Exhibit:
    kind = kinds()[regression.kind]
    plotted = {row["run_id"]: row for row in rows if row["plotted"] is not None}
    first_bad = list(runs).index(regression.since_run_id) if regression.since_run_id in runs else 0
    points = [
        Point(
            run_id,
            label,
            float(plotted[run_id]["plotted"]) if run_id in plotted else 0 if kind.absent_is_zero else None,
            is_bad=place >= first_bad,
        )
        for place, (run_id, label) in enumerate(runs.items())
    ]
    unit = plotted.get(regression.run_id, {}).get("unit")
    title = kind.plotted.format(
        subject=_MEMORY_NAMES.get(regression.subject, regression.subject),
        baseline=regression.baseline_run_id,
        unit=f", {unit}" if unit else "",
    )
    return Exhibit(regression, title, points, _compared_rows(regression, rows, runs))


def _compared_rows(regression: Regression, rows: list[Row], runs: Mapping[str, str]) -> Listing:
    # The baseline of a lasting slowdown or leak is last night, which had it too. The night before it began tells more.
    before = {later: earlier for earlier, later in pairwise(runs)}.get(regression.since_run_id)
    is_lasting = regression.metric is not None and not regression.is_new
    reference = before if is_lasting and before else regression.baseline_run_id
    sides = [[row for row in rows if row["run_id"] == run_id] for run_id in (regression.run_id, reference)]
    shown = (row | {"job": regression.job} for side in sides for row in side[:_MOST_ROWS])
    return listing_of(shown, sum(map(len, sides)), hidden=("plotted", "job"))
