"""Times: each one's trend, and what every core did in one launch."""

import marimo

app = marimo.App(width="medium", app_title="kdump: timing")

with app.setup:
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
    view = View.in_editor("timing", bar.value)
    return (view,)


@app.cell
def _(view: View) -> tuple[tuple[str, str], str]:
    _times = "from internal.ranked_levels(?) where family = 'time'"
    histories.fetched(view.shown.session, "run_times", _times, [view.run_id])
    times = "from run_times"
    _query = f"select job, case_name {times} group by all order by min(place)"
    _cases = view.shown.sql(_query).fetchall()
    _case = view.choose_case(_cases, lacks="timings", resets=("metric", "setting", "launch"))
    if _case.value is None:
        blocks.stop(blocks.row(_case.html), None if _cases else histories.not_recorded("timings"))
    case = _case.value
    _levels = view.shown.rows(f"{times} where [job, case_name] = $case order by place", case=list(case))
    _level = histories.choose_level(view, "Time", _levels)
    _nights = histories.level_nights(view, [_level.row] if _level.row else [])
    blocks.stack(
        blocks.row(_case.html, _level.html),
        histories.regressions(view, case, ["slower"]),
        [
            blocks.section("Trend", "red where it is slow", histories.level_chart(view, _one, height=histories.TALL))
            for _one in _nights
        ],
    )
    return case, times


@app.cell
def _(view: View, case: tuple[str, str]) -> tuple[dict[str, str], str]:
    of_case = {"run": view.run_id, "job": case[0], "case": case[1]}
    _last = "select max(launch_no) from spans where run_id = $run and job = $job and case_name = $case"
    [(_count,)] = view.tonight.sql(_last, of_case).fetchall()
    if not _count:
        _none = "This case recorded no timestamps. Call PrintTimeStamp in the kernel, and set ASCEND_DUMP_PATH."
        blocks.stop(blocks.section("Timeline", "", blocks.note(_none)))
    _launches = {str(_number): f"{_number} of {_count}" for _number in range(1, _count + 1)}
    _launch = view.choose("launch", "Launch", _launches, keep=False, anchored=True)
    if _launch.value is None:
        blocks.stop(blocks.section("Timeline", "", blocks.row(_launch.html)))
    launch = _launch.value

    _query = "from internal.launch_timeline($run, $job, $case, $launch::bigint)"
    _spans = view.tonight.arrow(_query, of_case | {"launch": launch})
    view.tonight.connection.register("launch_spans", _spans)
    _page = view.paged("spans", _spans.to_pylist(), 2000, lambda span: f"{span['core']} {span['span']}")
    _urls = {_name: view.url(metric=_name, setting=None) for _name in {_span["span"] for _span in _page.items}}

    def _drawn(span: Row) -> charts.Span:
        length = charts.figure(span["cycles"], "cycles")
        length += "" if span["duration_us"] is None else f", {charts.figure(span['duration_us'], 'µs')}"
        block = "" if span["block_idx"] is None else f" (block {span['block_idx']})"
        tip = f"{span['core']}{block}, {span['span']}: {length}"
        times = span["starts_at"], span["ends_at"]
        return charts.Span(span["core"], span["span"], *times, tip, _urls[span["span"]], span["is_slowest"])

    _chart = charts.timeline(
        f"{_spans['unit'][0] if _spans else ''} from the launch's first timestamp",
        [_drawn(_span) for _span in sorted(_page.items, key=lambda span: span["core_no"])],
        "the core that spent most in this span",
    )
    blocks.section(
        "Timeline",
        "one row for each core; kdump export trace gives the whole run to Perfetto",
        blocks.row(_launch.html),
        _page.html,
        _chart if _spans else blocks.note("This launch has no span."),
    )
    return of_case, launch


@app.cell
def _(view: View, of_case: dict[str, str], launch: str) -> None:
    _query = "from internal.slowest_cores('launch_spans', $run, $job, $case)"
    _cores = histories.fetched(view.tonight, "slowest", _query, of_case)
    _why = (
        f"The timeline shows launch {launch} alone. "
        "The slowest overall goes by each core's median over all launches, so it can be another core."
    )
    blocks.section(
        "Slowest core",
        f"by all that it spent in each span in launch {launch}, beside the median core",
        view.table("cores", _cores, "No span ran on more than one core."),
        blocks.note(_why) if len(_cores.filter("slowest_in_launch <> slowest_overall")) else None,
    )


@app.cell
def _(view: View, times: str) -> None:
    _rows = view.shown.sql(
        f"""
        select job, case_name, measure, metric, own_config as config, value, usual, unit, ratio, status,
            setting, run_id
        {times} order by place
        """
    )
    _links = {"metric": lambda row: view.url(launch=None, **histories.level_params(row))}
    blocks.section(
        "Times in this run",
        "those that got slower come first",
        view.table("times", _rows, "None.", links=_links, hidden=("setting", "run_id")),
    )


if __name__ == "__main__":
    app.run()
