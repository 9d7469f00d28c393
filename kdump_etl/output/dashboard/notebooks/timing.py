"""Times: each one's trend, and what every core did in one launch."""

import marimo

app = marimo.App(width="medium", app_title="kdump: timing")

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
    page.header("timing", run.value, run, run_count)


@app.cell
def _(run: mo.ui.dropdown, run_count: mo.ui.dropdown) -> tuple[ShownRuns, mo.ui.dropdown]:
    page.need_run(run.value)
    with mo.status.spinner("Reading the times"):
        lake = ShownRuns(run.value, run_count.value)
    _cases = lake.values(
        """
        select internal.case_label(job, case_name) as label from timing_history where run_id = $run
        group by label order by bool_or(is_slow) desc nulls last, max(ratio) desc nulls last, label
        """,
        run=run.value,
    )
    page.need_recorded(_cases, "timings")
    case = page.choice("Case", _cases)
    _times = lake.sql(
        """
        select job, case_name, measure, metric, round(value, 3) as value, round(baseline_value, 3) as baseline_value,
            unit, round(ratio, 2) as ratio, is_slow
        from timing_history where run_id = $run
        order by is_slow desc nulls last, ratio desc nulls last, case_name, metric
        """,
        run=run.value,
    )
    page.section("Times in this run", "those that rose most come first", page.table(_times, "None."))
    return lake, case


@app.cell
def _(lake: ShownRuns, run: mo.ui.dropdown, case: mo.ui.dropdown) -> tuple[mo.ui.dropdown]:
    metric = page.choice(
        "Time",
        lake.values(
            "select metric from timing_history where run_id = $run and internal.case_label(job, case_name) = $case"
            " order by ratio desc, metric",
            run=run.value,
            case=case.value,
        ),
    )
    return (metric,)


@app.cell
def _(lake: ShownRuns, case: mo.ui.dropdown, metric: mo.ui.dropdown) -> None:
    _rows = lake.frame(
        """
        select run_id, label, value, unit, baseline_value, limit_value, is_slow
        from timing_history join shown_runs using (run_id)
        where internal.case_label(job, case_name) = $case and metric = $metric order by run_no
        """,
        case=case.value,
        metric=metric.value,
    )
    _runs = alt.Chart().encode(page.runs_axis(lake.labels))
    _value = alt.Y("value:Q", title=_rows["unit"][-1] or "time").scale(zero=False)
    _chart = alt.layer(
        _runs.mark_line(color=page.BLUE).encode(_value),
        _runs.mark_line(color=page.GREY, strokeDash=[4, 4]).encode(alt.Y("limit_value:Q")),
        _runs.mark_circle(size=70, opacity=1).encode(
            _value,
            color=alt.when(alt.datum.is_slow).then(alt.value(page.RED)).otherwise(alt.value(page.BLUE)),
            tooltip=["run_id:N", "value:Q", "baseline_value:Q", "limit_value:Q"],
        ),
    )
    page.section(
        "Trend",
        "the dashed line is the most that is taken for noise",
        page.row(case, metric),
        page.plot(_chart, _rows, ""),
    )


@app.cell
def _(lake: ShownRuns, run: mo.ui.dropdown, case: mo.ui.dropdown) -> tuple[mo.ui.number]:
    [_launches] = lake.values(
        "select max(launch_no) from spans where run_id = $run and internal.case_label(job, case_name) = $case",
        run=run.value,
        case=case.value,
    )
    _none = "This case recorded no timestamps. Call PrintTimeStamp in the kernel, and set ASCEND_DUMP_PATH."
    mo.stop(not _launches, page.section("Timeline", "", page.note(_none)))
    launch = mo.ui.number(1, _launches, step=1, value=1, label=f"Launch (of {_launches})")
    return (launch,)


@app.cell
def _(lake: ShownRuns, run: mo.ui.dropdown, case: mo.ui.dropdown, launch: mo.ui.number) -> None:
    _rows = lake.frame(
        "from internal.launch_timeline($run, $case, $launch) limit 5000",
        run=run.value,
        case=case.value,
        launch=launch.value or 1,
    )
    _unit = "".join(_rows["unit"].head(1))
    _chart = (
        alt.Chart()
        .mark_bar(stroke="white", strokeWidth=0.5)
        .encode(
            alt.X("starts_at:Q", title=f"{_unit} from the launch's first timestamp"),
            alt.X2("ends_at:Q"),
            alt.Y("core:N", title=None, sort=None),
            alt.Color("span:N", title=None, sort=None).legend(columns=4, symbolLimit=16),
            tooltip=["core:N", "block_idx:Q", "span:N", "cycles:Q", "duration_us:Q"],
        )
    )
    page.section(
        "Timeline",
        "one row for each core; kdump export trace gives the whole run to Perfetto",
        launch,
        page.plot(_chart, _rows, "This launch has no span.", height=24 * _rows["core"].n_unique()),
    )


@app.cell
def _(lake: ShownRuns, run: mo.ui.dropdown, case: mo.ui.dropdown) -> None:
    _cores = lake.sql(
        """
        select span, core_type, core_id, block_idx, cycles, typical_cycles, round(ratio, 2) as ratio
        from core_balance
        where run_id = $run and internal.case_label(job, case_name) = $case and slowness_rank = 1
        order by ratio desc, span
        """,
        run=run.value,
        case=case.value,
    )
    page.section("Slowest core", "of each span, beside the median core", page.table(_cores, "This case has no spans."))


if __name__ == "__main__":
    app.run()
