"""Long lists that several pages show, each with a search box and paging."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import marimo as mo

from kdump_etl.answers.diagnosis.model import Diagnosis
from kdump_etl.answers.gate.verdict import Incident
from kdump_etl.derive.literals import quote
from kdump_etl.output.dashboard import blocks
from kdump_etl.output.dashboard.paging import Pager
from kdump_etl.output.dashboard.view import Row, View
from kdump_etl.output.parts.diagnoses import by_cause, told
from kdump_etl.output.parts.grid import STATES, Grid, GridRow, State
from kdump_etl.output.parts.night import Night

_INCIDENTS, _GRID_ROWS = 25, 25
_FAULT_STATES = {
    "new": State("failed", "!", "new"),
    "back": State("regressed", "↺", "back"),
    "ongoing": State("ongoing", "△", "ongoing"),
    "fixed": State("passed", "✓", "fixed"),
}


def incidents(view: View, name: str, found: Sequence[Incident], nights: Sequence[Night], otherwise: str) -> mo.Html:
    """`nights` are those of their runs."""
    if not found:
        return blocks.note(otherwise)
    series = {night.run_id: night.verdict.series or night.run_id for night in nights if len(nights) > 1}

    def text(one: Incident) -> str:
        cases = (member.case_name for member in one.members)
        about = (one.title, one.standing, one.kind, one.owner, one.known_as, series.get(one.run_id), one.incident_id)
        return " ".join(filter(None, (*about, *one.jobs, *one.cases, *cases)))

    page = view.paged(name, found, _INCIDENTS, text)
    causes = {
        (night.run_id, one.incident_id): told(own, night.launches, 1).cause
        for night in nights
        for one in page.items
        if one.run_id == night.run_id and (own := night.diagnoses.get(one.incident_id))
    }
    rows = blocks.shared("incidents.incident_list", view.links, page.items, series, causes) if page.items else None
    return blocks.stack(page.html, rows)


def grid(view: View, night: Night, job: str | None = None) -> mo.Html:
    """Its cases by run, or those of one job."""
    search = view.search("cases")
    wanted = max(0, (view.address.number("cases.from") or 1) - 1)

    def from_row(start: int) -> Grid:
        return night.grid(_GRID_ROWS, skipped=start, containing=search.text, job=job)

    shown = from_row(wanted)
    pager = Pager("cases", view.here, _GRID_ROWS, (shown if shown.rows or not wanted else from_row(0)).total)
    if pager.start != wanted:
        shown = from_row(pager.start)
    if not shown.rows and not search.text:
        return blocks.note("No file of these runs was recognised.")
    return blocks.stack(view.list_bar(pager, search), _whole(view, shown))


def case_row(view: View, job: str, case_name: str, states: Mapping[str, str]) -> mo.Html:
    """One case's row of that grid, from its states in `internal.case_states`."""
    night = view.night
    marks = {
        verdict.run_id: mark
        for verdict in night.verdicts
        for mark, group in (("known", verdict.known), ("ongoing", verdict.ongoing), ("regressed", verdict.new))
        if any((one.job, one.case_name) == (job, case_name) for one in group)
    }

    def shown_in(run_id: str) -> State:
        state, mark = states.get(run_id, "absent"), marks.get(run_id, "absent")
        return STATES[mark if mark == "known" else min(state, mark, key=list(STATES).index)]

    return _whole(view, Grid(night.runs, [GridRow(job, case_name, {run: shown_in(run) for run in night.runs})], 1))


@dataclass(frozen=True)
class _FaultRow(GridRow):
    signature: str

    @property
    def label(self) -> str:
        return " · ".join(filter(None, (self.signature, super().label if self.job or self.case_name else "")))


class _FaultGrid(Grid):
    @property
    def legend(self) -> list[State]:
        return list(_FAULT_STATES.values())


def fault_grid(view: View, history: Sequence[Mapping[str, Any]]) -> mo.Html:
    """From rows of `fault_history`, latest first."""
    runs, rows = view.night.runs, dict[tuple[str, str, str], _FaultRow]()
    for one in history:
        key = one["job"], one["case_name"] or "", one["signature"]
        row = rows.setdefault(key, _FaultRow(*key[:2], dict.fromkeys(runs, STATES["absent"]), one["signature"]))
        row.states[one["run_id"]] = _FAULT_STATES[one["status"]]
    page = view.paged("faults", list(rows.values()), _GRID_ROWS, lambda row: row.label)
    return blocks.stack(page.html, _whole(view, _FaultGrid(runs, list(page.items), 0)))


def _whole(view: View, shown: Grid) -> mo.Html:
    """The bar above it has the count."""
    return blocks.stack(shown.rows and blocks.shared("cases.grid", view.links, replace(shown, total=0)))


def diagnoses(view: View, found: Sequence[Diagnosis], otherwise: str = "", size: int = 3) -> mo.Html:
    """Each cause once, with the ranks of its launch."""
    if not found:
        return blocks.note(otherwise)

    def text(alike: Sequence[Diagnosis]) -> str:
        words = (word for one in alike for word in (one.cause, one.signature, one.record["job"], *one.case_names))
        return " ".join(filter(None, dict.fromkeys(words)))

    page = view.paged("diagnoses", by_cause(found), size, text)
    shown = told([one for alike in page.items for one in alike], view.night.launches, size)
    return blocks.stack(page.html, blocks.shared("diagnoses.diagnoses", view.links, shown))


def files(view: View, job: str | None = None, case_name: str | None = None) -> mo.Html:
    """The run's files, or those of a job or a case. One whose lines are kept leads to them."""

    def lines(row: Row) -> str | None:
        if not row["lines_kept"]:
            return None
        url = view.url("lines", job=row["job"], source=row["source"], line=row["first_error_line"])
        return url and f"{url}#cited"

    rows = view.tonight.sql("from internal.file_list($job, $case)", {"job": job, "case": case_name})
    hidden = ["run_id", "first_error_line", *["job"] * (job is not None), *["case_name"] * (case_name is not None)]
    return view.table("files", rows, "None.", links={"source": lines}, hidden=hidden, size=10)


def cards(view: View, host: str | None = None) -> mo.Html:
    """Those that have faulted, on all machines or on one."""

    def faults_on(card: Row) -> str | None:
        name = f"chip{card['chip_id']}" + ("" if card["die_id"] is None else f"/die{card['die_id']}")
        url = view.url("machine", run=card["last_run_id"], host=card["host"] or "", **{"failures.find": name})
        return url and f"{url}#failures"

    rows = view.night.cards if host is None else view.night.cards.filter(f"coalesce(host, '') = {quote(host)}")
    return blocks.section(
        "Cards with faults",
        "over all runs; unrelated kernels that fault on one card alone point at the card",
        view.table("cards", rows, "No fault has named a card.", links={"chip_id": faults_on}, hidden=["run_id"]),
    )


def changes(view: View, title: str, run_a: str | None, run_b: str, jobs: Sequence[str]) -> mo.Html:
    """What differs in some jobs between two runs."""
    if run_a is None:
        return blocks.section(title, "", blocks.note(f"No run came before {run_b}."))
    rows = view.lake.of_runs([run_a, run_b]).sql(
        "select $b as run_id, job, fact, value_a as before, value_b as after from changes($a, $b) where job in $jobs",
        {"a": run_a, "b": run_b, "jobs": list(jobs)},
    )
    none = "No fact that both runs record differs: commits, CANN, driver, image, machine and packages."
    return blocks.section(title, f"from {run_a} to {run_b}", view.table("changes", rows, none, hidden=["run_id"]))
