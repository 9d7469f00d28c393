"""Device faults: when each came and went, why it happened, and on which card."""

import marimo

app = marimo.App(width="medium", app_title="kdump: faults")

with app.setup:
    import altair as alt
    import marimo as mo

    from kdump_etl.answers.diagnosis.model import explain
    from kdump_etl.output.dashboard import page
    from kdump_etl.output.dashboard.lake import ShownRuns
    from kdump_etl.output.diagnosis.outline import outline
    from kdump_etl.output.report.content import DEVICES


@app.cell
def _() -> tuple[mo.ui.dropdown, mo.ui.dropdown]:
    run = page.run_choice()
    run_count = page.run_count_choice()
    return run, run_count


@app.cell
def _(run: mo.ui.dropdown, run_count: mo.ui.dropdown) -> None:
    page.header("faults", run.value, run, run_count)


@app.cell
def _(run: mo.ui.dropdown, run_count: mo.ui.dropdown) -> tuple[ShownRuns]:
    page.need_run(run.value)
    with mo.status.spinner("Reading the faults"):
        lake = ShownRuns(run.value, run_count.value)
    return (lake,)


@app.cell
def _(lake: ShownRuns) -> None:
    _history = """
        select run_id, label, signature, status, job, case_name, fault_count, first_run_id, last_good_run_id, changes
        from fault_history join shown_runs using (run_id)
        order by run_no desc, signature
    """
    _statuses = {"new": page.RED, "back": "#8e1f6b", "ongoing": "#f08c2e", "fixed": "#3fa470"}
    _rows = lake.frame(f"{_history} limit 400")
    _chart = (
        alt.Chart()
        .mark_point(filled=True, size=170, opacity=1)
        .encode(
            page.runs_axis(lake.labels),
            alt.Y("signature:N", title=None, sort=None, axis=alt.Axis(grid=True)),
            alt.Color("status:N", title=None).scale(domain=list(_statuses), range=list(_statuses.values())),
            alt.Shape("status:N", title=None).scale(
                domain=list(_statuses), range=["square", "diamond", "circle", "cross"]
            ),
            tooltip=["run_id:N", "signature:N", "status:N", "case_name:N", "fault_count:Q", "changes:N"],
        )
    )
    _none = "No device fault in these runs. Faults are read from console output and from ascend/log, at any log level."
    page.section(
        "History",
        "one row for each signature",
        page.plot(_chart, _rows, _none, height=28 * _rows["signature"].n_unique()),
        *([page.table(lake.sql(f"select * exclude (label) from ({_history})"), "")] if len(_rows) else []),
    )


@app.cell
def _(lake: ShownRuns, run: mo.ui.dropdown) -> None:
    with mo.status.spinner("Diagnosing"):
        _sections = outline(explain(lake.session, run.value))[:20]
    page.section(
        "Diagnosis",
        f"of {run.value}",
        page.part("diagnoses", _sections) if _sections else page.note("No device fault in this run."),
    )


@app.cell
def _(lake: ShownRuns) -> None:
    page.section(
        "Cards",
        "over all runs; unrelated kernels that fault on one card alone point at the card",
        page.table(lake.sql(DEVICES), "No fault has named a card."),
    )


if __name__ == "__main__":
    app.run()
