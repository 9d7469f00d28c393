"""Faults: when each came and went. Then the diagnosis of every fault and failure of the run."""

import marimo

app = marimo.App(width="medium", app_title="kdump: faults")

with app.setup:
    import marimo as mo

    from kdump_etl.output.dashboard import blocks, lists
    from kdump_etl.output.dashboard.editor import address_bar
    from kdump_etl.output.dashboard.view import View


@app.cell
def _() -> tuple[mo.ui.batch]:
    bar = address_bar()
    mo.vstack([bar])
    return (bar,)


@app.cell
def _(bar: mo.ui.batch) -> tuple[View]:
    view = View.in_editor("faults", bar.value)
    return (view,)


@app.cell
def _(view: View) -> None:
    _history = view.night.session.sql(
        """
        select run_id, status, signature, job, case_name, fault_count, since_run_id, last_good_run_id, changes
        from fault_history join internal.run_order using (run_id)
        order by run_no desc, signature, job
        """
    )
    _rows = _history.to_arrow_table().to_pylist()
    _none = "No fault in these runs. Faults are read from consoles and from ascend/log, at any log level."
    blocks.section(
        "Faults by run",
        "one row for each signature and job",
        lists.fault_grid(view, _rows) if _rows else None,
        view.table("history", _history, _none, size=10),
    )


@app.cell
def _(view: View) -> None:
    _shown = lists.diagnoses(view, view.night.explained, "No fault or other failure in this run.", size=10)
    blocks.section("Diagnosis", f"of every fault and failure in {view.run_id}", _shown)


@app.cell
def _(view: View) -> None:
    lists.cards(view)


if __name__ == "__main__":
    app.run()
