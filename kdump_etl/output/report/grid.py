"""The grid of cases by runs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kdump_etl.answers.gate.verdict import Verdict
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
_TROUBLE = {"faulted": 3, "failed": 3, "regressed": 3, "ongoing": 2, "retried": 1}
_MOST_CASES = 150


@dataclass(frozen=True)
class Grid:
    #: Each run's label, oldest first.
    runs: Mapping[str, str]
    #: Each case's state in those runs. The cases with the latest trouble come first.
    cases: dict[str, list[State]]
    hidden_count: int = 0

    @property
    def legend(self) -> list[State]:
        used = {state for states in self.cases.values() for state in states}
        return [state for state in STATES.values() if state in used]

    def shown(self, containing: str = "") -> "Grid":
        """As many cases as suit a page, of those whose name contains the text."""
        names = [name for name in self.cases if containing.casefold() in name.casefold()]
        return Grid(self.runs, {name: self.cases[name] for name in names[:_MOST_CASES]}, len(names[_MOST_CASES:]))


def grid(session: Session, runs: Mapping[str, str], verdicts: Sequence[Verdict]) -> Grid:
    found: dict[str, dict[str, str]] = defaultdict(dict)
    query = (
        "select internal.case_label(job, case_name) as label, run_id, state from internal.case_states"
        " where run_id in $runs order by label"
    )
    for case_name, run_id, state in session.sql(query, {"runs": list(runs)}).fetchall():
        found[case_name][run_id] = state
    for verdict in verdicts:
        for regression in (*verdict.new, *verdict.ongoing):
            states = found[regression.label]
            if states.get(verdict.run_id) not in ("faulted", "failed", "regressed"):
                states[verdict.run_id] = "regressed" if regression.is_new else "ongoing"
    cases = {name: [states.get(run_id, "absent") for run_id in runs] for name, states in found.items()}
    names = sorted(cases, key=lambda name: [_TROUBLE.get(state, 0) for state in reversed(cases[name])], reverse=True)
    return Grid(runs, {name: [STATES[state] for state in cases[name]] for name in names})
