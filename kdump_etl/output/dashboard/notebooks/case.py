"""One case: its history, its incidents, its failures and its files."""

import marimo

app = marimo.App(width="medium", app_title="kdump: case")

with app.setup:
    import marimo as mo

    from kdump_etl.answers.gate.verdict import case_label
    from kdump_etl.output.charts import Point, by_night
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
    view = View.in_editor("case", bar.value)
    return (view,)


@app.cell
def _(view: View) -> tuple[str, str, dict[str, str]]:
    _cases = view.night.session.sql("from internal.case_choices($run)", {"run": view.run_id}).fetchall()
    _choice = view.choose_case(_cases, lacks="result or file", resets=["diagnoses.find"])
    if _choice.value is None:
        blocks.stop(blocks.row(_choice.html), None if _cases else blocks.note("No file of these runs was recognised."))
    job, case_name = _choice.value
    this_case = {"run": view.run_id, "job": job, "case": case_name}
    view.title = case_label(job, case_name) or "(no case)"
    _trail = blocks.trail((view.run_id, view.links.run(view.run_id)), (job, view.links.job(view.run_id, job)))
    blocks.row(_choice.html, _trail)
    return job, case_name, this_case


@app.cell
def _(view: View, job: str, case_name: str, this_case: dict[str, str]) -> None:
    [_has] = view.tonight.rows("from internal.case_contents($run, $job, $case)", this_case)
    _pages = [(_page.capitalize(), view.url(_page, job=job, case=case_name)) for _page in _has["pages"]]
    blocks.stack(
        blocks.row(blocks.heading(case_name or "Outside any case", _has["state"]), blocks.buttons(_pages)),
        blocks.code(_has["message"]) if _has["message"] else None,
        None if _has["state"] else blocks.notice(f"{view.run_id} has no result or file for “{view.title}”."),
    )


@app.cell
def _(view: View, job: str, case_name: str) -> None:
    _own = [
        _incident
        for _incident in view.night.verdict.incidents
        if any((_one.job, _one.case_name) == (job, case_name) for _one in _incident.members)
        or (not _incident.members and job in (_incident.job, *_incident.jobs) and case_name in _incident.cases)
    ]
    blocks.bare_section("Incidents", "", lists.incidents(view, "incidents", _own, [view.night], "")) if _own else None


@app.cell
def _(view: View, job: str, case_name: str, this_case: dict[str, str]) -> None:
    _own = [_one for _one in view.night.explained if _one.record["job"] == job and case_name in _one.case_names]
    _failures = view.tonight.sql(
        """
        select run_id, job, kind, summary, is_root, rank, host, source, line_no
        from failures where job = $job and case_name = $case and run_id = $run
        order by not is_root, logged_at, source, line_no
        """,
        this_case,
    )
    mo.stop(not _own and not _failures.limit(1).fetchall())
    blocks.section(
        "Failures",
        f"in {view.run_id}",
        lists.diagnoses(view, _own) if _own else None,
        view.table("failures", _failures, "", hidden=["run_id", "job"]),
    )


@app.cell
def _(view: View, job: str, case_name: str) -> None:
    _rows = view.night.session.sql("from internal.case_story($job, $case)", {"job": job, "case": case_name})
    _by_run = {_row["run_id"]: _row for _row in _rows.to_arrow_table().to_pylist()}
    _points = [
        Point(
            _run,
            _label,
            _by_run.get(_run, {}).get("duration_s"),
            is_bad=_by_run.get(_run, {}).get("state") in ("failed", "faulted"),
            href=view.links.case(_run, job, case_name),
        )
        for _run, _label in view.night.runs.items()
    ]
    _links = {"run_id": lambda row: view.links.case(row["run_id"], job, case_name)}
    blocks.section(
        "History",
        f"in {view.period}",
        lists.case_row(view, job, case_name, {_run: _row["state"] for _run, _row in _by_run.items()}),
        by_night("Duration, s", _points),
        view.table("history", _rows, "", links=_links, hidden=["job"], size=7),
    )


@app.cell
def _(view: View, job: str, case_name: str) -> None:
    blocks.section("Files", f"in {view.run_id}", lists.files(view, job, case_name))


if __name__ == "__main__":
    app.run()
