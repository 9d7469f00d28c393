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


#: By the states of `internal.case_states`, worst first, with `regressed` for a case that only the gate faults.
STATES = {
    "faulted": State("failed", "!", "device fault"),
    "failed": State("failed", "×", "failed"),
    "regressed": State("regressed", "▲", "new regression"),
    "ongoing": State("ongoing", "△", "ongoing regression"),
    "retried": State("retried", "↻", "passed on a retry"),
    "passed": State("passed", "·", "passed"),
    "ran": State("ran", "○", "files but no outcome"),
    "skipped": State("skipped", "–", "skipped"),
    "absent": State("absent", "", "absent"),
}
_MOST_CASES = 150


@dataclass(frozen=True)
class ShownGrid:
    #: Each run's label, oldest first.
    runs: Mapping[str, str]
    #: Each case's state in those runs. The cases with the latest trouble come first.
    cases: dict[str, list[State]]
    hidden_count: int = 0

    @property
    def legend(self) -> list[State]:
        used = {state for states in self.cases.values() for state in states}
        return [state for state in STATES.values() if state in used]


class Grid:
    """A suite can have 50,000 cases, so only those that a page shows are fetched."""

    def __init__(self, session: Session, runs: Mapping[str, str], verdicts: Sequence[Verdict]) -> None:
        self._session, self._runs = session, runs
        marks = [
            (verdict.run_id, one.job, one.case_name, "regressed" if one.is_new else "ongoing")
            for verdict in verdicts
            for one in (*verdict.new, *verdict.ongoing)
        ]
        names = ("run_id", "job", "case_name", "state")
        self._marks = pa.table(
            {name: pa.array([mark[at] for mark in marks], pa.string()) for at, name in enumerate(names)}
        )

    def shown(self, containing: str = "") -> ShownGrid:
        """As many cases as suit a page, of those whose name contains the text."""
        self._session.connection.register("grid_marks", self._marks)
        rows = self._session.rows(
            "from internal.case_grid($3, 'grid_marks', $1, null, $2, 0)", [containing, _MOST_CASES, list(self._runs)]
        )
        cases = {
            case_label(row["job"], row["case_name"]): [
                STATES[row["states"].get(run_id, "absent")] for run_id in self._runs
            ]
            for row in rows
        }
        return ShownGrid(self._runs, cases, rows[0]["case_count"] - len(rows) if rows else 0)
