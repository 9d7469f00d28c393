"""One job: how it ended, its incidents, its cases, and what changed in it."""

import marimo

app = marimo.App(width="medium", app_title="kdump: job")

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
    view = View.in_editor("job", bar.value)
    return (view,)


@app.cell
def _(view: View) -> tuple[str]:
    _names = view.night.session.sql(
        "select job from jobs group by job order by not bool_or(run_id = $run), job", {"run": view.run_id}
    )
    _choice = view.choose("job", "Job", [_name for (_name,) in _names.fetchall()], resets=["case"])
    if _choice.value is None:
        blocks.stop(blocks.row(_choice.html))
    job = _choice.value
    view.title = job or "(no job)"
    blocks.row(_choice.html, blocks.trail((view.run_id, view.links.run(view.run_id)), ("Jobs", view.url("jobs"))))
    return (job,)


@app.cell
def _(view: View, job: str) -> None:
    _rows = view.night.session.rows(
        """
        select *, internal.web_link(url) as link, (
            select map(list(fact order by fact), list(value order by fact)) from internal.job_facts
            where run_id = $run and job = $job and fact not in ('url', 'host') and fact not like 'package.%'
        ) as facts
        from jobs where run_id = $run and job = $job
        """,
        {"run": view.run_id, "job": job},
    )
    if not _rows:
        blocks.stop(blocks.notice(f"{view.run_id} has no job “{job}”."))
    [_job] = _rows
    _ways = [
        ("How it ended", _job["line_no"] and view.links.lines(view.run_id, _job["source"], _job["line_no"], job)),
        *((f"Machine {_host}", view.links.machine(view.run_id, _host)) for _host in _job["hosts"]),
        ("CI job", _job["link"]),
    ]
    blocks.stack(
        blocks.row(blocks.heading(job or "(no job)", _job["outcome"]), blocks.buttons(_ways)),
        blocks.shared("basics.facts", _job["facts"] or {}),
        blocks.notice(_job["detail"]) if _job["detail"] else None,
    )


@app.cell
def _(view: View, job: str) -> None:
    _own = [_incident for _incident in view.night.verdict.incidents if job in (_incident.job, *_incident.jobs)]
    blocks.stack(
        blocks.bare_section("Incidents", "", lists.incidents(view, "incidents", _own, [view.night], "None.")),
        blocks.section("Cases by run", "", lists.grid(view, view.night, job)),
    )


@app.cell
def _(view: View, job: str) -> None:
    _history = view.night.session.sql(
        """
        select run_id, job, outcome, detail, cases, failed_cases, hosts, soc, cann
        from jobs join internal.run_order using (run_id) where job = $job order by run_no desc
        """,
        {"job": job},
    )
    _came = [_run for _run, _, _outcome, *_ in _history.fetchall() if _outcome != "missing"]
    _links = {"run_id": lambda row: view.links.job(row["run_id"], job)}
    blocks.stack(
        blocks.section("History", "", view.table("history", _history, "", links=_links, hidden=["job"], size=7)),
        lists.changes(view, "What changed", _came[1], view.run_id, [job])
        if _came[1:] and _came[0] == view.run_id
        else None,
        blocks.section("Files", f"in {view.run_id}", lists.files(view, job)),
    )


if __name__ == "__main__":
    app.run()
