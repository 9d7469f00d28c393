"""The pieces of a notebook's page. Whatever text they are given stays text."""

import io
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

import altair as alt
import duckdb
import marimo as mo
import polars as pl

from kdump_etl.answers.gate.series import Lineup
from kdump_etl.output.dashboard import MENU
from kdump_etl.output.dashboard.address import url_of
from kdump_etl.output.dashboard.lake import open_lake
from kdump_etl.output.report.listing import listing
from kdump_etl.output.report.recording import how_to_record
from kdump_etl.output.report.templating import HTML
from kdump_etl.output.rows import print_relation

BLUE, RED, GREY = "#3566b0", "#c92a3a", "#8b95a5"
MOST_CSV_ROWS = 100_000
_ROWS_SHOWN = 200
_RUN_COUNTS = (14, 30, 60, 90)


def part(name: str, *arguments: Any) -> mo.Html:
    """A macro of `dashboard.html.j2`, which includes those of the report."""
    return mo.Html(str(getattr(HTML.get_template("dashboard.html.j2").module, name)(*arguments)))


def header(name: str, run_id: object, *controls: Any) -> mo.Html:
    """The menu, whose links keep the chosen run. The editor has no other pages to link to."""
    query = "" if run_id is None else "?" + urlencode({"run": run_id})
    links = [(title, url_of(page) + query, page == name) for page, title in MENU.items()]
    return mo.vstack([part("menu", links if mo.app_meta().mode == "run" else []), row(*controls)])


def run_choice() -> mo.ui.dropdown:
    """Every run, latest first. It starts at the latest nightly run."""
    lineup = Lineup(open_lake())
    wanted = mo.query_params().get("run")
    preferred = wanted if wanted in list(lineup.runs) or not lineup.runs else lineup.main["run_id"]
    return choice("Run", list(reversed(lineup.runs)), preferred)


def run_count_choice() -> mo.ui.dropdown:
    options = {f"{count} runs": count for count in _RUN_COUNTS}
    return mo.ui.dropdown(options, value="30 runs", label="History")


def choice(label: str, options: Sequence[str], preferred: object = None) -> mo.ui.dropdown:
    """A dropdown that starts at the preferred option, or else the first. With no options its value is None."""
    named = {option or "(none)": option for option in options}
    start = next((name for name, option in named.items() if option == preferred), next(iter(named), None))
    return mo.ui.dropdown(named, value=start, label=label)


def need_run(run_id: str | None) -> None:
    """On an empty lake, stop this cell and all that depend on it."""
    if run_id is None:
        mo.stop(True, note("The lake holds no runs. Load some with kdump nightly DROP or kdump ingest PATH."))


def need_recorded(found: Sequence[Any], source: str) -> None:
    """The same where nothing of a kind was recorded."""
    if not found:
        mo.stop(True, note(f"Not recorded in this run: {source}. {how_to_record(source)}"))


def note(text: str) -> mo.Html:
    return part("note", text)


def row(*items: Any) -> mo.Html:
    return mo.hstack(items, justify="start", gap=1.5, wrap=True)


def section(title: str, remark: str, *items: Any) -> mo.Html:
    return mo.vstack([part("heading", title, remark), *items], gap=0.5)


def table(rows: duckdb.DuckDBPyRelation, otherwise: str, *, keep_empty_columns: bool = False) -> mo.Html:
    """The first rows, and a CSV of them all in which no text is a formula.

    marimo's own table would turn some text into links and images, and export formulas as they are.
    """
    shown = listing(rows, _ROWS_SHOWN, keep_empty_columns=keep_empty_columns)
    if not shown:
        return note(otherwise)

    def as_csv() -> bytes:
        text = io.StringIO()
        print_relation(rows.limit(MOST_CSV_ROWS), "csv", text)
        return text.getvalue().encode()

    footer = [part("row_count", shown), mo.download(as_csv, "kdump.csv", "text/csv", label="CSV")]
    return mo.vstack([part("table", shown), mo.hstack(footer, justify="end", align="center").style(zoom=0.85)])


def runs_axis(labels: Sequence[str]) -> alt.X:
    """The column `label` along the bottom, with a place for every run."""
    axis = alt.Axis(labelAngle=0, labelOverlap=True, labelSeparation=14)
    return alt.X("label:O", title=None, scale=alt.Scale(domain=list(labels)), axis=axis)


def plot(
    chart: alt.Chart | alt.LayerChart | alt.FacetChart, rows: pl.DataFrame, otherwise: str, height: int = 220
) -> mo.Html:
    """A chart of the rows, as wide as the page."""
    if rows.is_empty():
        return note(otherwise)
    styled = (
        # The actions menu links to an editor on the web.
        chart.properties(data=rows, width="container", height=height, usermeta={"embedOptions": {"actions": False}})
        .configure_axis(gridColor="#e9ecf0", labelFontSize=11, titleFontWeight="normal", labelLimit=360)
        .configure_legend(orient="top", labelLimit=300, titleFontWeight="normal")
        .configure_view(stroke=None)
    )
    return mo.as_html(styled)
