"""Tensors: how each has changed, how its values lie, and where two runs differ."""

import marimo

app = marimo.App(width="medium", app_title="kdump: tensors")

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
    page.header("tensors", run.value, run, run_count)


@app.cell
def _(run: mo.ui.dropdown, run_count: mo.ui.dropdown) -> tuple[ShownRuns, mo.ui.dropdown]:
    page.need_run(run.value)
    lake = ShownRuns(run.value, run_count.value)
    _cases = lake.values(
        """
        select internal.case_label(job, case_name) as label from tensors where run_id = $run
        group by label order by max(nan_count) filter (is_result) > 0 desc nulls last, label
        """,
        run=run.value,
    )
    page.need_recorded(_cases, "tensor dumps")
    case = page.choice("Case", _cases)
    page.section(
        "First NaN or Inf",
        "of each case in this run",
        page.table(
            lake.sql(
                """
                select job, case_name, kind, op_name, cause, detail, first_bad_at, tensor_key
                from first_nonfinite where run_id = $run and may_be_mask is not true order by job, case_name, kind
                """,
                run=run.value,
            ),
            "None, apart from any -Inf that looks like a mask.",
        ),
    )
    return lake, case


@app.cell
def _(lake: ShownRuns, run: mo.ui.dropdown, case: mo.ui.dropdown) -> tuple[mo.ui.dropdown]:
    _tensors = """
        select tensor_key, dtype, shape, min_value, max_value, mean_value, nan_count, inf_count,
            is_changed, estimated_change
        from (from tensor_history where internal.case_label(job, case_name) = $case)
        join (select tensor_id, execution_no from tensors where run_id = $run) using (tensor_id)
        order by is_changed and is_result desc nulls last, execution_no
    """
    _rows = lake.sql(f"{_tensors} limit 20000", run=run.value, case=case.value)
    tensor = page.choice("Tensor", [_row[0] for _row in _rows.limit(2000).fetchall()])
    page.section("Tensors", "changed ones first, in execution order", case, page.table(_rows, "None."))
    return (tensor,)


@app.cell
def _(lake: ShownRuns, case: mo.ui.dropdown, tensor: mo.ui.dropdown) -> tuple[dict[str, str], mo.ui.dropdown]:
    _rows = lake.frame(
        """
        select run_id, label, tensor_id, min_value, mean_value, max_value, l2_norm, nan_count, inf_count,
            if(isinf(estimated_change), 1, estimated_change) as estimated_change
        from (from tensor_history where internal.case_label(job, case_name) = $case and tensor_key = $tensor)
        join shown_runs using (run_id)
        order by run_no
        """,
        case=case.value,
        tensor=tensor.value,
    )
    tensor_ids = dict(zip(_rows["run_id"], _rows["tensor_id"], strict=True))
    reference = page.choice("Reference run", list(tensor_ids)[-2::-1])
    _runs = alt.Chart().encode(
        page.runs_axis(lake.labels),
        tooltip=["run_id:N", "min_value:Q", "mean_value:Q", "max_value:Q", "l2_norm:Q", "nan_count:Q", "inf_count:Q"],
    )
    _colour = alt.when(alt.datum.nan_count > 0).then(alt.value(page.RED)).otherwise(alt.value(page.BLUE))
    _range = alt.layer(
        _runs.mark_rule(size=8, opacity=0.3).encode(
            alt.Y("min_value:Q", title="least, mean and greatest").scale(zero=False),
            alt.Y2("max_value:Q"),
            color=_colour,
        ),
        _runs.mark_circle(size=60, opacity=1).encode(alt.Y("mean_value:Q"), color=_colour),
    )
    _change = _runs.mark_bar(size=10).encode(
        alt.Y("estimated_change:Q", title="change from the run before").axis(format=".2~%"), color=_colour
    )
    page.section(
        "History",
        "red where it holds NaN",
        tensor,
        mo.hstack([page.plot(_range, _rows, ""), page.plot(_change, _rows, "")], widths="equal"),
    )
    return tensor_ids, reference


@app.cell
def _(lake: ShownRuns, run: mo.ui.dropdown, tensor_ids: dict[str, str]) -> None:
    _chart = (
        alt.Chart()
        .mark_bar(color=page.BLUE)
        .encode(
            alt.X("low:Q", title="value").bin("binned"),
            alt.X2("high:Q"),
            alt.Y("element_count:Q", title="elements"),
            tooltip=["low:Q", "high:Q", "element_count:Q"],
        )
    )
    _rows = lake.frame("from tensor_histogram($tensor)", tensor=tensor_ids[run.value])
    _none = "No finite values are stored: the input held only statistics, or was loaded with --values none, or pruned."
    page.section("Histogram", "of the finite values in this run", page.plot(_chart, _rows, _none, height=180))


@app.cell
def _(lake: ShownRuns, run: mo.ui.dropdown, tensor_ids: dict[str, str], reference: mo.ui.dropdown) -> None:
    mo.stop(reference.value is None, page.section("Error map", "", page.note("No earlier run has this tensor.")))
    _rows = lake.frame(
        "from tensor_error_map($reference, $tested, max_rows := 32, max_columns := 64)",
        reference=tensor_ids[reference.value],
        tested=tensor_ids[run.value],
    )
    _cells = alt.Chart().encode(
        alt.X("first_column:O", title="column (last axis)").axis(labelAngle=0, labelOverlap=True),
        alt.Y("first_row:O", title="row (other axes)").axis(labelOverlap=True),
        tooltip=[f"{_name}:Q" for _name in _rows.columns],
    )
    _chart = alt.layer(
        _cells.mark_rect().encode(
            alt.Color("max_abs_error:Q", title="greatest absolute error").scale(
                domain=[0, max(_rows["max_abs_error"].drop_nulls(), default=0) or 1],
                range=["#f1f4f9", "#173a73"],
                interpolate="lab",
            )
        ),
        _cells.mark_rect(color=page.RED).transform_filter(alt.datum.nonfinite_mismatch_count > 0),
    )
    _none = "The two cannot be compared: their sizes differ, or their values are not stored."
    page.section(
        "Error map",
        "this run against the reference; red where NaN or Inf differ",
        reference,
        page.plot(_chart, _rows, _none, height=320),
    )


if __name__ == "__main__":
    app.run()
