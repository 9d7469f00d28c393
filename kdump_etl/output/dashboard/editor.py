"""In marimo's editor, these controls stand in for the browser's address bar."""

import marimo as mo

from kdump_etl.answers.gate.series import Lineup
from kdump_etl.output.dashboard.lake import open_lake


def address_bar() -> mo.ui.batch:
    """Its value is what `View.in_editor` takes."""
    lineup = Lineup(open_lake())
    latest = lineup.main["run_id"] if lineup.runs else None
    run = mo.ui.dropdown(list(reversed(lineup.runs)), value=latest, label="Run", searchable=True)
    address = mo.ui.text(label="Address", placeholder="case=matmul, or paste one from the dashboard", full_width=True)
    return mo.Html("{run}{address}").batch(run=run, address=address)
