"""The grid of cases by runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from kdump_etl.answers.gate.verdict import Verdict, case_label
from kdump_etl.derive.session import Session


@dataclass(frozen=True)
class State:
    #: The CSS class, less its prefix.
    look: str
    sign: str
    meaning: str


#: By the states of `internal.case_grid`, worst first.
STATES = {
    "faulted": State("failed", "!", "device fault"),
    "failed": State("failed", "×", "failed"),
    "regressed": State("regressed", "▲", "new regression"),
    "ongoing": State("ongoing", "△", "ongoing regression"),
    "known": State("known", "k", "known issue"),
    "retried": State("retried", "↻", "passed on a retry"),
    "passed": State("passed", "·", "passed"),
    "ran": State("ran", "○", "files but no outcome"),
    "skipped": State("skipped", "–", "skipped"),
    "absent": State("absent", "", "absent"),
}
_GRID = "from internal.case_grid($runs, 'grid_marks', $containing, $job, $most, $skipped)"


@dataclass(frozen=True)
class GridRow:
    job: str
    case_name: str
    #: By run, oldest first.
    states: dict[str, State]

    @property
    def label(self) -> str:
        return case_label(self.job, self.case_name) or "(no case)"


@dataclass(frozen=True)
class Grid:
    #: Each run's label, oldest first.
    runs: Mapping[str, str]
    #: The cases with the latest trouble come first.
    rows: list[GridRow]
    #: How many cases there are, shown or not.
    total: int

    @property
    def legend(self) -> list[State]:
        used = {state for row in self.rows for state in row.states.values()}
        return [state for state in STATES.values() if state in used]


def grid_of(
    session: Session,
    runs: Mapping[str, str],
    verdicts: Sequence[Verdict],
    most: int,
    *,
    skipped: int = 0,
    containing: str = "",
    job: str | None = None,
) -> Grid:
    """A suite can have 50,000 cases, so only those that a page shows are fetched."""
    marks = [
        {"run_id": verdict.run_id, "job": one.job, "case_name": one.case_name, "state": state}
        for verdict in verdicts
        for state, group in (("regressed", verdict.new), ("ongoing", verdict.ongoing), ("known", verdict.known))
        for one in group
    ]
    schema = pa.schema([(name, pa.string()) for name in ("run_id", "job", "case_name", "state")])
    session.connection.register("grid_marks", pa.Table.from_pylist(marks, schema))
    found = session.rows(
        _GRID, {"runs": list(runs), "containing": containing, "job": job, "most": most, "skipped": skipped}
    )
    rows = [
        GridRow(row["job"], row["case_name"], {run_id: STATES[row["states"].get(run_id, "absent")] for run_id in runs})
        for row in found
    ]
    return Grid(runs, rows, found[0]["case_count"] if found else 0)
