"""One incident: its cause, history, members, ranks and what changed."""

import marimo

app = marimo.App(width="medium", app_title="kdump: incident")

with app.setup:
    import marimo as mo

    from kdump_etl.answers.gate.verdict import Incident
    from kdump_etl.output.dashboard import blocks, lists
    from kdump_etl.output.dashboard.editor import address_bar
    from kdump_etl.output.dashboard.view import View
    from kdump_etl.output.parts.excerpts import excerpts
    from kdump_etl.output.parts.incidents import member_records


@app.cell
def _() -> tuple[mo.ui.batch]:
    bar = address_bar()
    mo.vstack([bar])
    return (bar,)


@app.cell
def _(bar: mo.ui.batch) -> tuple[View]:
    view = View.in_editor("incident", bar.value)
    return (view,)


@app.cell
def _(view: View) -> tuple[Incident]:
    _incidents = {_one.incident_id: _one for _one in view.night.verdict.incidents}
    _wanted = view.get("id") or next(iter(_incidents), "")
    if _wanted not in _incidents:
        _elsewhere = view.lake.sql(
            """
            select incident_id, title, run_id, status from incidents join internal.run_order using (run_id)
            where incident_id = $id order by started_at desc, run_no desc
            """,
            {"id": _wanted},
        )
        _links = {"title": lambda row: view.links.incident(row["run_id"], _wanted)}
        blocks.stop(
            blocks.notice(f"{view.run_id} has no incident{f' “{_wanted}”' if _wanted else ''}."),
            blocks.section(
                "Runs that have it", "", view.table("found", _elsewhere, "None.", links=_links, hidden=["incident_id"])
            ),
        )
    incident = _incidents[_wanted]
    view.title = incident.title
    return (incident,)


@app.cell
def _(view: View, incident: Incident) -> None:
    [_detail] = view.night.details([incident], members=0, diagnoses=1)
    _place, _lead = _detail.first_place, next(iter(incident.members), None)
    _lines = excerpts(view.tonight, [_place] if _place else [])
    _ways = [
        ("Open the evidence", _lead and view.links.evidence(view.run_id, _lead)),
        ("Read the log", _place and _place in _lines and view.links.lines(*_place)),
    ]
    blocks.stack(
        blocks.row(blocks.trail((view.run_id, view.links.run(view.run_id)), ("Incident", None)), blocks.buttons(_ways)),
        blocks.shared("incidents.incident_detail", view.links, _detail, _lines, members=False),
    )


@app.cell
def _(view: View, incident: Incident) -> None:
    _own = view.night.diagnoses.get(incident.incident_id, [])
    blocks.section("Diagnosis", "", lists.diagnoses(view, _own)) if _own else None


@app.cell
def _(view: View, incident: Incident) -> None:
    mo.stop(not incident.members)
    _members = view.relation(member_records(incident.members))
    _by_row = {(_one.job, _one.case_name, _one.detail): _one for _one in incident.members}
    _links = {
        "detail": lambda row: view.links.evidence(view.run_id, _by_row[row["job"], row["case_name"], row["detail"]])
    }
    blocks.section("Members", "its regressions", view.table("members", _members, "", links=_links, hidden=["run_id"]))


@app.cell
def _(view: View, incident: Incident) -> None:
    _is_old = incident.since_run_id not in view.night.runs
    _session = view.lake.of_runs([*view.night.runs, incident.since_run_id]) if _is_old else view.night.session
    [_span] = _session.rows("from internal.incident_span($run, $id)", {"run": view.run_id, "id": incident.incident_id})
    _title = "What changed when it was fixed" if incident.status == "fixed" else "What changed when it began"
    lists.changes(view, _title, _span["from_run_id"], _span["to_run_id"], [incident.job, *incident.jobs])


@app.cell
def _(view: View, incident: Incident) -> None:
    _nights = [
        {
            "run_id": _one.run_id,
            "status": _one.standing.capitalize(),
            "title": _one.title,
            "cases": _one.case_count,
            "new_regressions": len(_one.news),
            "known_as": _one.known_as,
        }
        for _verdict in reversed(view.night.verdicts)
        for _one in _verdict.incidents
        if _one.incident_id == incident.incident_id
    ]
    _links = {"run_id": lambda row: view.links.incident(row["run_id"], incident.incident_id)}
    _remark = f"in {view.period}"
    blocks.section("History", _remark, view.table("history", view.relation(_nights), "", links=_links, size=10))


if __name__ == "__main__":
    app.run()
