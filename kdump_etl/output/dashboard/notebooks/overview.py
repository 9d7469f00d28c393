"""The verdict on a run, every case night by night, and the regressions."""

import marimo

app = marimo.App(width="medium", app_title="kdump: overview")

with app.setup:
    import marimo as mo

    from kdump_etl.output.dashboard import page
    from kdump_etl.output.dashboard.lake import open_lake
    from kdump_etl.output.report.content import Report
    from kdump_etl.output.report.grid import Grid


@app.cell
def _() -> tuple[mo.ui.dropdown, mo.ui.dropdown]:
    run = page.run_choice()
    run_count = page.run_count_choice()
    return run, run_count


@app.cell
def _(run: mo.ui.dropdown, run_count: mo.ui.dropdown) -> None:
    page.header("overview", run.value, run, run_count)


@app.cell
def _(run: mo.ui.dropdown, run_count: mo.ui.dropdown) -> tuple[Grid, mo.ui.text, list[mo.Html]]:
    page.need_run(run.value)
    with mo.status.spinner("Judging the runs"):
        _report = Report(open_lake(), run.value, run_count.value)
        grid = _report.grid
        sections = [
            page.section(
                "Regressions in this run",
                "new ones first; the faults page has the diagnoses",
                page.part("regressions", _report.new) if _report.verdict.new else page.note("Nothing new."),
                page.part("regressions", _report.ongoing),
            ),
            page.section(
                "The story so far",
                "each regression where it first showed",
                page.table(_report.story, "None in these runs."),
            ),
            page.section("Known issues", "they fail nothing", page.table(_report.known, "None in this run.")),
            page.section("Jobs", "", page.table(_report.jobs, "The run has no files.")),
            page.section("Flaky cases", "", page.table(_report.flaky, "No case is known to flip.")),
            page.section("Not judged", "", page.part("not_judged", _report.verdict)),
            page.section("Load problems", "", page.table(_report.problems, "None in this run.")),
        ]
    case_filter = mo.ui.text(placeholder="Filter cases")
    page.part("verdict_banner", _report.verdict)
    return grid, case_filter, sections


@app.cell
def _(grid: Grid, case_filter: mo.ui.text) -> None:
    page.section("Cases by night", "", case_filter, page.part("case_grid", grid.shown(case_filter.value)))


@app.cell
def _(sections: list[mo.Html]) -> None:
    mo.vstack(sections)


if __name__ == "__main__":
    app.run()
