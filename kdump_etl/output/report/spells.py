"""The history of each case in the grid, which its cells lead to."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import pyarrow as pa

from kdump_etl.answers.gate.verdict import Regression
from kdump_etl.output.parts.excerpts import Place, places_in
from kdump_etl.output.parts.grid import Grid, GridRow, State
from kdump_etl.output.parts.night import Night

_MOST_REGRESSIONS = 3
_TROUBLES = "from internal.case_troubles('grid_cases') where list_contains($1, run_id)"


@dataclass(frozen=True)
class Spell:
    """Runs in a row in which a case did the same. The regressions and the place are those of the last one."""

    run_ids: list[str]
    state: State
    message: str | None
    regressions: list[Regression]
    regression_count: int
    place: Place | None


def case_spells(night: Night, grid: Grid) -> list[tuple[GridRow, list[Spell]]]:
    """The latest spell comes first."""
    names = {name: pa.array([getattr(row, name) for row in grid.rows], pa.string()) for name in ("job", "case_name")}
    night.session.connection.register("grid_cases", pa.table(names))
    is_troubled = any(state.look in ("failed", "known") for state in grid.legend)
    found = night.session.rows(_TROUBLES, [list(grid.runs)]) if is_troubled else []
    troubles = {(row["run_id"], row["job"], row["case_name"]): row for row in found}
    regressions = defaultdict(list)
    for verdict in night.verdicts:
        for one in (*verdict.new, *verdict.ongoing, *verdict.known):
            regressions[one.run_id, one.job, one.case_name].append(one)

    def spells(row: GridRow) -> Iterator[Spell]:
        def told(run_id: str) -> tuple[State, str | None, list[tuple[bool, str]]]:
            cell = run_id, row.job, row.case_name
            found = [(one.is_new, one.detail) for one in regressions[cell]]
            return row.states[run_id], troubles.get(cell, {}).get("message"), found

        for (state, message, _), alike in groupby(row.states, told):
            run_ids = list(alike)
            last = run_ids[-1], row.job, row.case_name
            place = next(places_in([troubles.get(last, {})]), None)
            yield Spell(run_ids, state, message, regressions[last][:_MOST_REGRESSIONS], len(regressions[last]), place)

    return [(row, list(spells(row))[::-1]) for row in grid.rows]
