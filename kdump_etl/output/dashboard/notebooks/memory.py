"""Device memory: each case's peak over the nights, and what one process held from moment to moment."""

import marimo

app = marimo.App(width="medium", app_title="kdump: memory")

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
    view = View.in_editor("memory", bar.value)
    return (view,)


@app.cell
def _(view: View) -> tuple[dict[str, str]]:
    # The gate needs several runs to judge. Until then, the case whose unfreed memory rose most comes first.
    _cases = view.shown.sql(
        """
        select job, case_name
        from (from internal.memory_nights where run_id = $run)
        left join (from internal.worse_things where run_id = $run and kind = 'memory_growth') using (job, case_name)
        group by all
        order by max(urgency) desc nulls last, bool_or(is_bad) desc,
            max(value - coalesce(usual, 0)) filter (size = 'live_bytes') desc nulls last,
            max(value) desc, job, case_name
        """,
        run=view.run_id,
    ).fetchall()
    _case = view.choose_case(_cases, lacks="allocations", resets=("process", "step"))
    if _case.value is None:
        blocks.stop(blocks.row(_case.html), None if _cases else histories.not_recorded("allocations (INFO logs)"))
    of_case = {"run": view.run_id, "job": _case.value[0], "case": _case.value[1]}
    _nights = view.shown.rows("from internal.memory_nights where [job, case_name] = $case", case=list(_case.value))
    _titles = {
        "peak_bytes": "Peak of the largest process, MiB",
        "live_bytes": "Never freed, by all processes, MiB",
        "peak_allocated_bytes": "Peak in the profile, MiB",
    }
    _charts = [
        histories.chart(
            view,
            _title,
            [_night for _night in _nights if _night["size"] == _size],
            leads_to={"process": None, "step": None},
            height=histories.TALL,
        )
        for _size, _title in _titles.items()
    ]
    blocks.stack(
        blocks.row(_case.html),
        histories.regressions(view, _case.value, ["memory_growth"]),
        blocks.section("Peaks", "red where it grew", histories.side_by_side(_charts)),
    )
    return (of_case,)


@app.cell
def _(view: View, of_case: dict[str, str]) -> tuple[Sequence[Row]]:
    outline = view.tonight.rows("from internal.memory_outline($run, $job, $case)", of_case)
    if not outline:
        blocks.stop(blocks.section("Live bytes", "", histories.not_recorded("allocations (INFO logs)")))

    def _drawn(step: Row) -> charts.Step:
        tip = f"{step['process']}: {step['live']} after {charts.figure(step['seconds'], 's')}"
        url = view.url(process=step["process"], step=step["step_no"])
        return charts.Step(step["process"], step["seconds"], step["live_mib"], tip, url and f"{url}#events")

    _shown_count, _count = len({_step["process"] for _step in outline}), outline[0]["process_count"]
    blocks.section(
        "Live bytes",
        f"of the largest {_shown_count} of {_count:,} processes" if _shown_count < _count else "in this run",
        charts.steps("MiB, by seconds from the process's first allocation", list(map(_drawn, outline))),
    )
    return (outline,)


@app.cell
def _(view: View, of_case: dict[str, str]) -> None:
    if view.get("step") is None:
        blocks.stop()
    _events = view.tonight.sql(
        """
        select step_no, logged_at, event, format_bytes(live_bytes) as live, live_bytes, source, line_no
        from internal.case_memory($run, $job, $case)
        where process = $process and step_no <= try_cast($step as bigint)
        order by step_no desc
        """,
        of_case | {"process": view.get("process"), "step": view.get("step")},
    )
    blocks.section(
        "Allocations and frees",
        f"of {view.get('process')}, back from step {view.get('step')}",
        view.table("events", _events, "This run has no such process or step.", size=10),
    )


@app.cell
def _(view: View, of_case: dict[str, str], outline: Sequence[Row]) -> None:
    _blocks = view.tonight.sql(
        """
        select pid, address, size_bytes, allocated_at, source, line_no
        from allocations where run_id = $run and job = $job and case_name = $case and is_live
        order by size_bytes desc, source, line_no
        """,
        of_case,
    )
    blocks.section("Never freed", "largest first", view.table("blocks", _blocks, "Every block was freed."))


@app.cell
def _(view: View, of_case: dict[str, str]) -> None:
    _peaks = view.shown.sql(
        """
        select job, case_name, pid, format_bytes(peak_bytes) as peak, format_bytes(live_bytes) as never_freed,
            live_blocks, alloc_count, free_count, is_complete, peak_bytes, live_bytes
        from memory_peaks where run_id = $run order by peak_bytes desc nulls last, job, case_name, pid
        """,
        run=of_case["run"],
    )
    _links = {"pid": lambda row: view.url(job=row["job"], case=row["case_name"], process=None, step=None)}
    blocks.section(
        "Processes in this run",
        "a log that is not complete has lost lines",
        view.table(
            "processes", _peaks, "No process logged an allocation.", links=_links, hidden=("peak_bytes", "live_bytes")
        ),
    )


if __name__ == "__main__":
    app.run()
