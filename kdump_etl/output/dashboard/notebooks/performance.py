"""Benchmarks and profiled kernels: each one's trend, and two runs side by side."""

import marimo

app = marimo.App(width="medium", app_title="kdump: performance")

with app.setup:
    from collections.abc import Sequence

    import marimo as mo

    from kdump_etl.output import charts
    from kdump_etl.output.dashboard import blocks, histories
    from kdump_etl.output.dashboard.editor import address_bar
    from kdump_etl.output.dashboard.view import Row, View


@app.cell
def _() -> tuple[mo.ui.batch]:
    bar = address_bar()
    mo.vstack([bar])
    return (bar,)


@app.cell
def _(bar: mo.ui.batch) -> tuple[View]:
    view = View.in_editor("performance", bar.value)
    return (view,)


@app.cell
def _(view: View) -> tuple[tuple[str, str], Sequence[Row], Sequence[Row], str]:
    _measured = "from internal.ranked_levels(?) where measure in ('metric', 'profile', 'kernel', 'collective')"
    histories.fetched(view.shown.session, "run_levels", _measured, [view.run_id])
    measured = "from run_levels"
    _query = f"select job, case_name {measured} group by all order by min(place)"
    _cases = view.shown.sql(_query).fetchall()
    _case = view.choose_case(_cases, lacks="benchmark or profile", resets=("metric", "setting"))
    if _case.value is None:
        _none = "Not recorded in this run: benchmark results or profiles. Keep their files in the folder of their job."
        blocks.stop(blocks.row(_case.html), None if _cases else blocks.note(_none))
    case = _case.value
    # A profile that belongs to no case is of the whole job.
    levels = view.shown.rows(
        f"{measured} where job = $job and (case_name = $case or case_name = '' and family = 'time') order by place",
        job=case[0],
        case=case[1],
    )
    _level = histories.choose_level(view, "Metric", [_row for _row in levels if _row["case_name"] == case[1]])
    [nights] = histories.level_nights(view, [_level.row]) if _level.row else [[]]
    blocks.stack(
        blocks.row(_case.html, _level.html),
        histories.regressions(view, case, ["metric_worse", "slower"]),
        nights
        and blocks.section(
            "Trend", "red where it is worse", histories.level_chart(view, nights, height=histories.TALL)
        ),
    )
    return case, levels, nights, measured


@app.cell
def _(view: View, levels: Sequence[Row]) -> None:
    def _charts(name: str, title: str, remark: str, rows: Sequence[Row]) -> mo.Html:
        page = view.paged(name, rows, 6, lambda row: f"{row['metric']} {row['config']}")
        says_config = len({row["config"] for row in rows}) > 1
        histories_shown = histories.level_nights(view, page.items)
        drawn = [histories.level_chart(view, nights, says_config=says_config) for nights in histories_shown]
        return blocks.section(title, remark, page.html, histories.side_by_side(drawn))

    _metrics = [_row for _row in levels if _row["family"] == "metric"]
    _kernels = sorted(
        (_row for _row in levels if _row["family"] == "time"),
        key=lambda row: (not row["is_bad"], -row["value"] * row["sample_count"]),
    )
    blocks.stack(
        _metrics and _charts("metrics", "Metrics", "those that got worse come first", _metrics),
        _kernels and _charts("kernels", "Kernels", "the median launch; slower ones first, then the heaviest", _kernels),
    )


@app.cell
def _(view: View, case: tuple[str, str], nights: Sequence[Row]) -> None:
    # Unless the address names one, the reference is the last run in which the chosen metric was not worse.
    _earlier = sorted(nights[-2::-1], key=lambda night: night["is_bad"])
    _runs = [*(_night["run_id"] for _night in _earlier[:1]), *reversed(view.shown.runs), *reversed(view.lineup.runs)]
    _others = [_run for _run in dict.fromkeys(_runs) if _run != view.run_id or _run == view.get("reference")]
    _reference = view.choose("reference", "Reference run", _others, keep=False, anchored=True)
    if _reference.value is None:
        _none = None if _others else blocks.note("The lake has no other run.")
        blocks.stop(blocks.section("Two runs side by side", "", blocks.row(_reference.html), _none))

    _both = view.lake.of_runs({_reference.value, view.run_id})
    _params = {"reference": _reference.value, "run": view.run_id, "job": case[0], "case": case[1]}
    _metrics = histories.fetched(
        _both,
        "paired_metrics",
        """
        select metric, if(count(*) over (partition by metric) > 1, config, null) as config, reference, this_run, unit,
            change_percent, better, job, case_name, setting
        from internal.side_by_side($reference, $run) where job = $job and case_name in ($case, '')
        order by place
        """,
        _params,
    )
    _kernels = histories.fetched(
        _both,
        "paired_kernels",
        """
        select name, input_shapes, rank, added_us, status, cause, typical_us_a as reference_us,
            typical_us_b as this_run_us, launch_count_a as reference_launches, launch_count_b as launches, case_name,
            trim(concat_ws(' ', if(is_communication, 'collective', 'kernel'), input_shapes, input_dtypes,
                input_formats, 'rank ' || rank)) as setting
        from kernel_diff($reference, $run) where job = $job and case_name in ($case, '')
        """,
        _params,
    )

    def _url(row: Row, metric: str, is_gone: bool) -> str | None:
        run_id = _params["reference"] if is_gone else view.run_id
        return view.url(run=run_id, case=row["case_name"], metric=metric, setting=row["setting"])

    def _kernel_url(row: Row) -> str | None:
        return _url(row, row["name"], row["status"] == "gone")

    def _bar(row: Row) -> charts.Bar:
        name = ", ".join(filter(None, (row["name"], row["cause"], row["input_shapes"])))
        return charts.Bar(name, round(row["added_us"], 3), row["status"] in ("slower", "new"), _kernel_url(row))

    _most = _kernels.filter("added_us <> 0").order("abs(added_us) desc").limit(8).order("added_us desc")
    _bars = list(map(_bar, _most.to_arrow_table().to_pylist()))
    blocks.stack(
        blocks.section(
            "Two runs side by side",
            "the worst change comes first",
            blocks.row(_reference.html),
            view.table(
                "pairs",
                _metrics,
                "Neither run has a benchmark result.",
                links={"metric": lambda row: _url(row, row["metric"], row["this_run"] is None)},
                hidden=("job", "case_name", "setting"),
                size=10,
            ),
        ),
        blocks.section(
            "Kernels side by side",
            f"against {_reference.value}; the one that added most time comes first",
            charts.bars(f"The greatest changes: {len(_bars)} of {len(_kernels):,} kernels", _bars, "µs"),
            view.table(
                "changes",
                _kernels,
                "The two runs do not both have a profile of this case.",
                links={"name": _kernel_url},
                hidden=("case_name", "setting"),
                size=10,
            ),
        ),
    )


@app.cell
def _(view: View, measured: str) -> None:
    _rows = view.shown.sql(
        f"""
        select job, case_name, metric, value, usual, unit, ratio, status, own_config as config, setting, run_id
        {measured} order by place
        """
    )
    _links = {"metric": lambda row: view.url(**histories.level_params(row))}
    blocks.section(
        "All of this run",
        "those that got worse come first",
        view.table("all", _rows, "None.", links=_links, hidden=("setting", "run_id"), size=10),
    )


if __name__ == "__main__":
    app.run()
