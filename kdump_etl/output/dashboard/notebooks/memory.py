"""Device memory: each case's peak over the nights, and what one process held from moment to moment."""

import marimo

app = marimo.App(width="medium", app_title="kdump: memory")

with app.setup:
    import altair as alt
    import marimo as mo

    from kdump_etl.output.dashboard import page
    from kdump_etl.output.dashboard.lake import ShownRuns


@app.cell
def _() -> tuple[mo.ui.dropdown, mo.ui.dropdown]:
    run = page.run_choice()
    run_count = page.run_count_choice()
    return run, run_count


@app.cell
def _(run: mo.ui.dropdown, run_count: mo.ui.dropdown) -> None:
    page.header("memory", run.value, run, run_count)


@app.cell
def _(run: mo.ui.dropdown, run_count: mo.ui.dropdown) -> tuple[ShownRuns, mo.ui.dropdown]:
    page.need_run(run.value)
    with mo.status.spinner("Pairing allocations with frees"):
        lake = ShownRuns(run.value, run_count.value)
    _cases = lake.values(
        """
        select internal.case_label(job, case_name) as label
        from memory_peaks where run_id = $run and peak_bytes is not null
        group by label order by max(live_bytes) desc, max(peak_bytes) desc, label
        """,
        run=run.value,
    )
    page.need_recorded(_cases, "allocations (INFO logs)")
    case = page.choice("Case", _cases)
    _peaks = lake.sql(
        """
        select job, case_name, pid, format_bytes(peak_bytes) as peak, format_bytes(live_bytes) as never_freed,
            live_blocks, alloc_count, free_count, is_complete
        from memory_peaks where run_id = $run order by peak_bytes desc nulls last, case_name, pid
        """,
        run=run.value,
    )
    page.section("Processes in this run", "a log that is not complete has lost lines", page.table(_peaks, "None."))
    return lake, case


@app.cell
def _(lake: ShownRuns, case: mo.ui.dropdown) -> None:
    _rows = lake.frame(
        """
        select run_id, label, pid, peak_bytes / 2 ** 20 as peak, live_bytes / 2 ** 20 as "never freed"
        from memory_peaks join shown_runs using (run_id)
        where internal.case_label(job, case_name) = $case order by run_no limit 5000
        """,
        case=case.value,
    )
    _chart = (
        alt.Chart()
        .transform_fold(["peak", "never freed"])
        .mark_line(point=True)
        .encode(
            page.runs_axis(lake.labels),
            alt.Y("max(value):Q", title="MiB"),
            alt.Color("key:N", title=None).scale(domain=["peak", "never freed"], range=[page.BLUE, page.RED]),
            tooltip=["run_id:N", "max(value):Q"],
        )
    )
    page.section("Peaks", "of the case's largest process in each run", case, page.plot(_chart, _rows, ""))


@app.cell
def _(lake: ShownRuns, run: mo.ui.dropdown, case: mo.ui.dropdown) -> None:
    _rows = lake.frame("from internal.memory_outline($run, $case)", run=run.value, case=case.value)
    _chart = (
        alt.Chart()
        .mark_line(interpolate="step-after")
        .encode(
            alt.X("seconds:Q", title="seconds from the process's first allocation"),
            alt.Y("live_mib:Q", title="MiB"),
            alt.Color("process:N", title=None),
            alt.Order("step_no:Q"),
            tooltip=["process:N", "seconds:Q", "live_mib:Q"],
        )
    )
    page.section("Live bytes", "of the case's eight largest processes in this run", page.plot(_chart, _rows, "None."))


@app.cell
def _(lake: ShownRuns, run: mo.ui.dropdown, case: mo.ui.dropdown) -> None:
    _blocks = lake.sql(
        """
        select pid, address, size_bytes, allocated_at, source, line_no
        from allocations where run_id = $run and internal.case_label(job, case_name) = $case and is_live
        order by size_bytes desc, line_no limit 10000
        """,
        run=run.value,
        case=case.value,
    )
    page.section("Never freed", "largest first", page.table(_blocks, "Every block was freed."))


if __name__ == "__main__":
    app.run()
