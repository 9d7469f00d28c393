"""Each regression with its chart and its evidence, from the `_evidence` macros of `sql/7_answers/display`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pyarrow as pa

from kdump_etl.answers.gate.kinds import kinds
from kdump_etl.answers.gate.verdict import Regression
from kdump_etl.derive.json_values import json_records
from kdump_etl.derive.session import Session
from kdump_etl.output.report.charts import Chart, Point, chart
from kdump_etl.output.report.listing import Listing, listing_of

Row = dict[str, Any]
_EVIDENCE_ROWS = 8


_MEMORY_NAMES = {"peak_bytes": "Peak memory", "peak_allocated_bytes": "Peak memory", "live_bytes": "Memory never freed"}


@dataclass(frozen=True)
class Card:
    regression: Regression
    title: str
    chart: Chart | None
    #: The first rows of the judged run, and of a run before the regression.
    evidence: Listing


def cards(session: Session, regressions: Sequence[Regression], runs: Mapping[str, str]) -> list[Card]:
    """`runs` gives the label of each run to plot. There is one query for each evidence macro, not for each card."""
    rows_of: dict[int, list[Row]] = defaultdict(list)
    session = session.of_runs({*runs, *filter(None, (regression.baseline_run_id for regression in regressions))})
    for macro in filter(None, {kinds()[regression.kind].evidence_macro for regression in regressions}):
        wanted = {number: one for number, one in enumerate(regressions) if kinds()[one.kind].evidence_macro == macro}
        for row in _evidence_rows(session, macro, wanted):
            rows_of[row.pop("regression_no")].append(row)
    return [
        Card(one, kinds()[one.kind].title, _chart(one, rows_of[number], runs), _evidence(one, rows_of[number], runs))
        for number, one in enumerate(regressions)
    ]


def _evidence_rows(session: Session, macro: str, wanted: Mapping[int, Regression]) -> list[Row]:
    columns = {
        name: pa.array([getattr(regression, name) for regression in wanted.values()], pa.string())
        for name in ("run_id", "baseline_run_id", "kind", "job", "case_name", "subject")
    }
    columns["value"] = pa.array([regression.value for regression in wanted.values()], pa.float64())
    session.connection.register("wanted_regressions", pa.table({"regression_no": list(wanted), **columns}))
    return json_records(session.sql(f"from {macro}('wanted_regressions')"))


def _chart(regression: Regression, rows: list[Row], runs: Mapping[str, str]) -> Chart | None:
    kind = kinds()[regression.kind]
    plotted = {row["run_id"]: row for row in rows if isinstance(row["plotted"], int | float)}
    run_ids = list(runs)
    first_bad = run_ids.index(regression.since_run_id) if regression.since_run_id in runs else 0
    points = [
        Point(
            run_id,
            label,
            plotted[run_id]["plotted"] if run_id in plotted else 0 if kind.absent_is_zero else None,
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
    return chart(title, points, as_bars=kind.is_count)


def _evidence(regression: Regression, rows: list[Row], runs: Mapping[str, str]) -> Listing:
    # The baseline of a lasting slowdown or leak is last night, which had it too. The night before it began tells more.
    before = {later: earlier for earlier, later in pairwise(runs)}.get(regression.since_run_id)
    is_lasting = regression.metric is not None and not regression.is_new
    reference = before if is_lasting and before else regression.baseline_run_id
    names = [name for row in rows[:1] for name in row if name != "plotted"]
    shown = [
        [row[name] for name in names]
        for run_id in (regression.run_id, reference)
        for row in [row for row in rows if row["run_id"] == run_id][:_EVIDENCE_ROWS]
    ]
    return listing_of(names, shown, len(shown))
