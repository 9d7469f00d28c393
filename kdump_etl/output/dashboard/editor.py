"""In marimo's editor, these controls stand in for the browser's address bar."""

import marimo as mo

from kdump_etl.answers.gate.series import Lineup
from kdump_etl.output.dashboard import blocks
from kdump_etl.output.dashboard.lake import open_lake
from kdump_etl.output.parts.templating import stylesheet


def address_bar() -> mo.ui.batch:
    """Its value is what `View.in_editor` takes. It also brings the pages' styles."""
    lineup = Lineup(open_lake())
    latest = lineup.main["run_id"] if lineup.runs else None
    run = mo.ui.dropdown(list(reversed(lineup.runs)), value=latest, label="Run", searchable=True)
    address = mo.ui.text(label="Address", placeholder="case=matmul, or paste one from the dashboard", full_width=True)
    styles = (
        blocks.TEMPLATES.get_template("editor.html.j2")
        .render(styles=stylesheet())
        .replace("{", "{{")
        .replace("}", "}}")
    )
    return mo.Html(styles + "{run}{address}").batch(run=run, address=address)
