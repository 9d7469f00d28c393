"""A run's jobs, the machines that ran them, and the cards that have faulted."""

import marimo

app = marimo.App(width="medium", app_title="kdump: jobs")

with app.setup:
    import marimo as mo

    from kdump_etl.derive.json_values import json_records
    from kdump_etl.output.dashboard import blocks, lists
    from kdump_etl.output.dashboard.editor import address_bar
    from kdump_etl.output.dashboard.view import View
    from kdump_etl.output.parts.listing import listing_of


@app.cell
def _() -> tuple[mo.ui.batch]:
    bar = address_bar()
    mo.vstack([bar])
    return (bar,)


@app.cell
def _(bar: mo.ui.batch) -> tuple[View]:
    view = View.in_editor("jobs", bar.value)
    return (view,)


@app.cell
def _(view: View) -> None:
    _jobs = view.paged(
        "jobs",
        json_records(view.night.jobs),
        50,
        lambda job: " ".join(filter(None, (job["job"], job["outcome"], job["soc"], job["cann"], *job["hosts"]))),
    )
    _shown = blocks.shared("cases.jobs", view.links, listing_of(_jobs.items), view.night.verdict.incidents)
    blocks.section("Jobs", f"of {view.run_id}; those with trouble first", _jobs.html, _shown if _jobs.items else None)


@app.cell
def _(view: View) -> None:
    _machines = view.night.session.sql("from internal.machines($run)", {"run": view.run_id})
    _none = "No file names a machine. State it as host in a job's run.toml."
    blocks.section(
        "Machines",
        f"in {view.period}",
        view.table("machines", _machines, _none, hidden=["run_id"]),
    )


@app.cell
def _(view: View) -> None:
    lists.cards(view)


if __name__ == "__main__":
    app.run()
