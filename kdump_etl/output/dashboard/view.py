"""What a notebook is given: the address, the lake, and the controls that lead to other addresses."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import duckdb
import marimo as mo
import pyarrow as pa

from kdump_etl.answers.gate.series import Lineup
from kdump_etl.answers.gate.verdict import case_label
from kdump_etl.derive.json_values import json_records
from kdump_etl.derive.session import Session
from kdump_etl.output.dashboard import HOME, PAGES_WITHOUT_RUN, blocks, tables
from kdump_etl.output.dashboard.address import Address, url_of
from kdump_etl.output.dashboard.choices import Choice, Option, Value, drop_down
from kdump_etl.output.dashboard.lake import open_lake
from kdump_etl.output.dashboard.links import PageLinks
from kdump_etl.output.dashboard.paging import Item, Paged, Pager, Search
from kdump_etl.output.dashboard.shown_runs import ShownRuns
from kdump_etl.output.parts.links import Links
from kdump_etl.output.parts.listing import listing_of
from kdump_etl.output.parts.night import Night, night_of
from kdump_etl.output.parts.templating import stylesheet

Row = Mapping[str, Any]
RUN_COUNTS = (14, 30, 60, 90)
_USUAL_RUN_COUNT = 30
#: The menu adds it to the case that it carries along: a page that has nothing on that case may show another.
ANY_CASE = "or_any_case"


class View:
    def __init__(self, address: Address, *, is_served: bool = True, is_foreign: bool = False) -> None:
        self.address = address
        #: False in marimo's editor, where there are no other pages to link to.
        self.is_served = is_served
        #: Another site sent the browser here.
        self.is_foreign = is_foreign
        self.links = PageLinks(address.params.get("runs")) if is_served else Links()
        #: For the browser's tab, if the page is about one thing.
        self.title: str | None = None
        #: What was chosen for the reader where the address is silent. Links keep it.
        self._settled: dict[str, str | None] = {ANY_CASE: None}

    @classmethod
    def in_editor(cls, page: str, bar: Mapping[str, Any]) -> "View":
        """From the value of `editor.address_bar`. Its cell shows nothing, but holds the styles."""
        styles = mo.Html(blocks.TEMPLATES.get_template("editor.html.j2").render(styles=stylesheet()))
        mo.output.append(styles)
        typed = bar["address"].strip().partition("#")[0]
        address = Address.parsed(page, typed.partition("?")[2] or typed)
        view = cls(address if "run" in address.params else address.changed({"run": bar["run"]}), is_served=False)
        if view.obstacle:
            blocks.stop(styles, view.obstacle)
        return view

    @cached_property
    def lake(self) -> Session:
        return open_lake()

    @cached_property
    def lineup(self) -> Lineup:
        return Lineup(self.lake)

    @cached_property
    def run_id(self) -> str:
        """The run that the address names, else the latest nightly run."""
        return self.get("run") or (self.lineup.main["run_id"] if self.lineup.runs else "")

    @property
    def run_count(self) -> int:
        return next((count for count in RUN_COUNTS if str(count) == self.get("runs")), _USUAL_RUN_COUNT)

    @cached_property
    def shown(self) -> ShownRuns:
        """The run, and those before it in its series."""
        return ShownRuns(self.lake, self.run_id, self.run_count)

    @cached_property
    def tonight(self) -> Session:
        """The run alone."""
        return self.lake.of_runs([self.run_id])

    @cached_property
    def night(self) -> Night:
        """The same runs, with their verdicts."""
        return night_of(self.lake, self.run_id, self.run_count)

    @property
    def period(self) -> str:
        """Those runs in words."""
        return f"the last {len(self.night.runs)} runs" if len(self.night.runs) > 1 else self.run_id

    @property
    def obstacle(self) -> mo.Html | None:
        """Why the notebook cannot run."""
        if self.address.page in PAGES_WITHOUT_RUN:
            return None
        if not self.lineup.runs:
            return blocks.note("The lake holds no runs. Load some with kdump nightly DROP or kdump ingest PATH.")
        if self.run_id not in self.lineup.runs:
            latest = self.lineup.main["run_id"]
            offer = blocks.link(f"Show the latest, {latest}.", self.url(run=latest))
            return blocks.notice(f"The lake has no run “{self.run_id}”.", offer)
        return None

    @property
    def here(self) -> Address:
        """The address with all that was chosen so far, so that it shows the same tomorrow.

        Only the first screen, with no run, goes on meaning the latest runs.
        """
        run = self.get("run") if self.address.page in (HOME, *PAGES_WITHOUT_RUN) else self.run_id
        return self.address.changed({"run": run or None, **self._settled})

    def get(self, name: str) -> str | None:
        return self.address.params.get(name)

    def url(self, page: str | None = None, **changes: object) -> str | None:
        """This page with some parameters changed (None takes one out), or another page on this run."""
        if not self.is_served:
            return None
        if page is None:
            return str(self.here.on_first_pages().changed(changes))
        return url_of(page, **{"run": self.run_id, "runs": self.get("runs"), **changes})

    def choose(
        self,
        name: str,
        title: str,
        options: Sequence[str] | Mapping[str, str],
        *,
        resets: Sequence[str] = (),
        keep: bool = True,
        anchored: bool = False,
    ) -> Choice[str]:
        """The option that the parameter `name` names, else the first. A mapping gives each option's label.

        With `keep`, that first option stays chosen when the reader changes the run. A choice far down the page is
        `anchored`: the next page opens there.
        """
        labels = options if isinstance(options, Mapping) else {option: option for option in options}
        listed = [Option(value, label or "(none)", {name: value}) for value, label in labels.items()]
        wanted = self.get(name)
        chosen = next((option for option in listed if wanted in (None, option.value)), None)
        lack = wanted is not None and not chosen and f"{self.run_id} has no {title.lower()} “{wanted}” here."
        return self._choice(name, title, listed, chosen, wanted, lack or "", resets, keep, anchored)

    def choose_case(
        self, cases: Sequence[tuple[str, str]], *, lacks: str, resets: Sequence[str] = ()
    ) -> Choice[tuple[str, str]]:
        """Of the jobs and cases that have what the page shows; `lacks` names that. The first is the default."""
        listed = [
            Option((job, case), case_label(job, case) or "(no case)", {"job": job, "case": case}) for job, case in cases
        ]
        job, case = self.get("job"), self.get("case")
        chosen = next((one for one in listed if job in (None, one.value[0]) and case in (None, one.value[1])), None)
        wanted = None if job is None and case is None else case_label(job or "", case or "") or "(no case)"
        lack = f"{self.run_id} has no {lacks} for “{wanted}”." if wanted and not chosen else ""
        if lack and listed and self.get(ANY_CASE):
            chosen, lack = listed[0], f"{lack} This is {listed[0].label}."
        return self._choice("case", "Case", listed, chosen, wanted, lack, resets, keep=True)

    def _choice(
        self,
        name: str,
        title: str,
        options: Sequence[Option[Value]],
        chosen: Option[Value] | None,
        wanted: str | None,
        lack: str,
        resets: Sequence[str],
        keep: bool,
        anchored: bool = False,
    ) -> Choice[Value]:
        if chosen and keep:
            self._settled |= chosen.params
        shown = chosen.label if chosen else wanted or ""
        box = options and drop_down(
            name, title, options, chosen, shown, self.here, resets, is_served=self.is_served, anchored=anchored
        )
        if chosen:
            return Choice(chosen.value, blocks.stack(box, blocks.note(lack) if lack else None))
        offers = [
            blocks.link(f"Show {first.label}.", self.url(**dict.fromkeys(resets), **first.params))
            for first in options[:1]
        ]
        return Choice(None, blocks.stack(box, blocks.notice(lack, *offers) if lack else None))

    def paged(
        self, name: str, items: Sequence[Item], size: int, text: Callable[[Item], str] | None = str
    ) -> Paged[Item]:
        """One page of the items. The search box looks in their `text`; with None there is no box."""
        search = self.search(name)
        found = [item for item in items if search.finds(text(item))] if text and search.words else items
        pager = Pager(name, self.here, size, len(found))
        return Paged(found[pager.start : pager.end], self.list_bar(pager, search if text else None))

    def search(self, name: str) -> Search:
        return Search(name, self.here)

    def list_bar(self, pager: Pager, search: Search | None, csv: str | None = None) -> mo.Html:
        """The search box, "N of M" and the links to other pages, for a list that the notebook pages itself."""
        return blocks.piece("list_bar", pager, search, csv, tables.MOST_CSV_ROWS, self.is_served)

    def relation(self, records: Sequence[Row]) -> duckdb.DuckDBPyRelation:
        """For a table of rows that the notebook made itself. There is at least one."""
        return self.lake.connection.from_arrow(pa.Table.from_pylist(records))

    def table(
        self,
        name: str,
        rows: duckdb.DuckDBPyRelation,
        otherwise: str,
        *,
        links: Mapping[str, Callable[[Row], str | None]] | None = None,
        hidden: Collection[str] = (),
        size: int = 25,
        verbatim: bool = False,
    ) -> mo.Html:
        """A page of the rows, with a search box and a CSV. `name` tells it from the page's other tables.

        Runs, jobs, cases, hosts and sources are links, if the rows have `run_id`. For another column, `links` gives a
        cell's address from its row. `hidden` columns are only for links and the CSV. Unless it is `verbatim`, the
        table has no empty column, and its headings are words.
        """
        search = self.search(name)
        found = tables.matching(rows, search.words, hidden)
        values, count = tables.first_rows(found, size)
        if self.is_served and self.get("csv") == name:
            raise tables.csv_of(name, found, count)
        if not count and not search.words:
            return blocks.note(otherwise)
        pager = Pager(name, self.here, size, count)
        if pager.start:
            values = json_records(found.limit(size, pager.start))
        shown = tables.Verbatim(rows.columns, values, 0) if verbatim else listing_of(values, hidden=hidden)
        bar = self.list_bar(pager, search, str(self.here.changed({"csv": name})))
        return blocks.piece("table", self.links, replace(shown, addresses=links or {}), blocks.markup(bar))
