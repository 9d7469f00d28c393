"""The grid of cases by runs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kdump_etl.gate import Verdict
from kdump_etl.query.session import Session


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
_TROUBLE = ("faulted", "failed", "regressed", "ongoing", "retried")


@dataclass(frozen=True)
class Grid:
    #: Each run's label, oldest first.
    runs: Mapping[str, str]
    #: Each case's state in those runs.
    cases: dict[str, list[State]]
    hidden_count: int

    @property
    def legend(self) -> list[State]:
        used = {state for states in self.cases.values() for state in states}
        return [state for state in STATES.values() if state in used]


def grid(
    session: Session, runs: Mapping[str, str], verdicts: Sequence[Verdict], most: int, containing: str = ""
) -> Grid:
    """Where there are more cases than `most`, those with the latest trouble are shown."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    query = "select case_name, run_id, state from internal.case_states where run_id in $runs"
    for case_name, run_id, state in session.sql(query, {"runs": list(runs)}).fetchall():
        found[case_name][run_id] = state
    for verdict in verdicts:
        for regression in (*verdict.new, *verdict.ongoing):
            states = found[regression.case_name]
            if states.get(verdict.run_id) not in ("faulted", "failed", "regressed"):
                states[verdict.run_id] = "regressed" if regression.is_new else "ongoing"

    def recent_trouble(case_name: str) -> list[bool]:
        return [found[case_name].get(run_id) in _TROUBLE for run_id in reversed(list(runs))]

    names = sorted(name for name in found if containing.casefold() in name.casefold())
    shown = sorted(names, key=recent_trouble, reverse=True)[:most]
    cases = {name: [STATES[found[name].get(run_id, "absent")] for run_id in runs] for name in shown}
    return Grid(runs, cases, len(names) - len(shown))
