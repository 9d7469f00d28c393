"""One machine: its cards, the failures on it, and the jobs that it ran."""

import marimo

app = marimo.App(width="medium", app_title="kdump: machine")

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
    view = View.in_editor("machine", bar.value)
    return (view,)


@app.cell
def _(view: View) -> tuple[str]:
    _hosts = view.night.session.sql(
        "select host from internal.machines($run) union select coalesce(host, '') from card_health order by all",
        {"run": view.run_id},
    )
    _choice = view.choose("host", "Machine", {_host: _host or "(not named)" for (_host,) in _hosts.fetchall()})
    if _choice.value is None:
        blocks.stop(blocks.row(_choice.html), None if view.get("host") else blocks.note("No file names a machine."))
    host = _choice.value
    view.title = host or "Machines that no file names"
    _trail = blocks.trail((view.run_id, view.links.run(view.run_id)), ("Jobs and machines", view.url("jobs")))
    blocks.stack(blocks.row(_choice.html, _trail), blocks.heading(view.title))
    return (host,)


@app.cell
def _(view: View, host: str) -> None:
    _failures = view.night.session.sql("from internal.machine_failures($host)", {"host": host})
    _jobs = view.night.session.sql(
        """
        select run_id, job, outcome, detail, cases, failed_cases, soc, cann
        from jobs join internal.run_order using (run_id) where $host in hosts order by run_no desc, job
        """,
        {"host": host},
    )
    _remark = f"in {view.period}"
    blocks.stack(
        lists.cards(view, host),
        blocks.section("Failures", _remark, view.table("failures", _failures, "None on this machine.", size=15)),
        blocks.section("Jobs", _remark, view.table("jobs", _jobs, "No job names this machine.", size=15)),
    )


if __name__ == "__main__":
    app.run()
