"""Tensors: how each has changed, how its values lie, and where two runs differ."""

import marimo

app = marimo.App(width="medium", app_title="kdump: tensors")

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
    view = View.in_editor("tensors", bar.value)
    return (view,)


@app.cell
def _(view: View) -> tuple[dict[str, str], str, str | None]:
    _cases = view.shown.sql(
        """
        select job, case_name from internal.shown_tensors where run_id = $run
        group by all order by max(urgency) desc nulls last, bool_or(nan_count > 0 and is_result) desc, job, case_name
        """,
        run=view.run_id,
    ).fetchall()
    _resets = ("reference", "elements")
    _case = view.choose_case(_cases, lacks="tensors", resets=("tensor", *_resets))
    if _case.value is None:
        blocks.stop(blocks.row(_case.html), None if _cases else histories.not_recorded("tensor dumps"))
    of_case = {"run": view.run_id, "job": _case.value[0], "case": _case.value[1]}
    in_order = """
        from (from internal.shown_tensors where run_id = $run and job = $job and case_name = $case)
        join (select tensor_id, execution_no from internal.tensor_keys where run_id = $run) using (tensor_id)
        order by urgency desc nulls last, nan_count > 0 and is_result desc, is_changed and is_result desc nulls last,
            execution_no
    """
    _labels = view.shown.sql(f"select tensor_key, concat(tensor_key, ' (' || holds || ')') {in_order}", **of_case)
    _tensor = view.choose("tensor", "Tensor", dict(_labels.fetchall()), resets=_resets)
    tensor_key = _tensor.value
    blocks.stack(
        blocks.row(_case.html, _tensor.html),
        histories.regressions(view, _case.value, ["new_nonfinite", "tensor_drift"]),
    )
    return of_case, in_order, tensor_key


@app.cell
def _(view: View, of_case: dict[str, str], tensor_key: str | None) -> tuple[Sequence[Row]]:
    if tensor_key is None:
        blocks.stop()
    nights = view.shown.rows(
        """
        select
            run_id, tensor_id, dtype, shape, holds, max_value as greatest, min_value as least, mean_value, l2_norm,
            digest || concat(' ', dtype, ' ', shape::text) as bits,
            is_changed and estimated_change is null as is_unknown,
            100 * if(is_unknown, 'NaN'::double, if(isinf(estimated_change), 1, estimated_change)) as change_percent,
            concat_ws('; ', holds, if(is_unknown, 'changed by an unknown amount', null)) as remark,
            nan_count > 0 or urgency is not null as is_bad
        from (from internal.shown_tensors where job = $job and case_name = $case and tensor_key = $tensor)
        join shown_runs using (run_id)
        order by run_no
        """,
        job=of_case["job"],
        case=of_case["case"],
        tensor=tensor_key,
    )

    def _chart(title: str, column: str, *others: str, as_bars: bool = False) -> charts.Chart | None:
        rows = [night | {"value": night[column]} for night in nights]
        afresh = {"reference": None, "elements": None}
        return histories.chart(view, title, rows, others=others, leads_to=afresh, as_bars=as_bars, height=120)

    _told = (nights[-1]["dtype"], nights[-1]["shape"], nights[-1]["holds"])
    blocks.section(
        "History",
        f"{', '.join(map(str, filter(None, _told)))}; red where it holds NaN or has drifted",
        histories.side_by_side(
            [
                _chart("Mean of the finite values", "mean_value", "greatest", "least"),
                _chart("Norm", "l2_norm"),
                _chart("Change from the run before, %", "change_percent", as_bars=True),
            ]
        ),
    )
    return (nights,)


@app.cell
def _(view: View, nights: Sequence[Row]) -> tuple[Sequence[Row]]:
    bins = view.tonight.rows("from tensor_histogram(?)", [nights[-1]["tensor_id"]])
    _bins = [
        charts.Bin(_bin["low"], _bin["high"], _bin["element_count"], _url and f"{_url}#elements")
        for _bin in bins
        for _url in [view.url(elements=f"bin {_bin['bin']}")]
    ]
    if nights[-1]["holds"] and nights[-1]["least"] is None:
        _none = f"No finite value is known of this tensor: {nights[-1]['holds']}."
    else:
        _none = "No values are stored: the input held only statistics, or was loaded with --values none, or pruned."
    _chart = charts.histogram("Elements, by value", _bins)
    blocks.section("Histogram", "of the finite values in this run", _chart or blocks.note(_none))
    return (bins,)


@app.cell
def _(view: View, nights: Sequence[Row]) -> tuple[Sequence[Row], str | None]:
    # Unless the address names one, the reference is the last run in which the tensor was well.
    _earlier = {_night["run_id"]: _night for _night in sorted(nights[-2::-1], key=lambda night: bool(night["is_bad"]))}
    _choice = view.choose("reference", "Reference run", list(_earlier), resets=["elements"], keep=False, anchored=True)
    _reference, _tested = _earlier.get(_choice.value), nights[-1]
    _is_same = _reference and _tested["bits"] and _tested["bits"] == _reference["bits"]
    reference_id = _reference["tensor_id"] if _reference else None
    cells = []
    if _reference and not _is_same:
        cells = view.lake.of_runs({_reference["run_id"], view.run_id}).rows(
            "from tensor_error_map(?, ?, max_rows := 32, max_columns := 64)", [reference_id, _tested["tensor_id"]]
        )
    _cells = [
        charts.Cell(**_cell, href=_url and f"{_url}#elements")
        for _cell in cells
        for _url in [view.url(elements=f"cell {_cell['first_row']} {_cell['first_column']}")]
    ]
    _chart = charts.error_map("Columns are the last axis, and rows all the others", _cells)
    if _is_same:
        _none = "The two are equal, bit for bit."
    elif _earlier:
        _none = "The two cannot be compared: their sizes differ, or their values are not stored."
    else:
        _none = "No earlier run has this tensor."
    blocks.section(
        "Error map",
        "this run against the reference",
        blocks.row(_choice.html),
        _chart or (blocks.note(_none) if _reference or not _earlier else None),
    )
    return cells, reference_id


@app.cell
def _(view: View, nights: Sequence[Row], bins: Sequence[Row], cells: Sequence[Row], reference_id: str | None) -> None:
    _wanted = view.get("elements")
    if _wanted is None:
        blocks.stop()
    _width = 1 + max((_cell["last_column"] for _cell in cells), default=0)
    _bin = next((_one for _one in bins if _wanted == f"bin {_one['bin']}"), None)
    _cell = next((_one for _one in cells if _wanted == f"cell {_one['first_row']} {_one['first_column']}"), None)
    if _bin:
        _remark = f"from {charts.figure(_bin['low'])} to {charts.figure(_bin['high'])}"
        _params, _where = {"bin": _bin["bin"]}, "bin = $bin"
    elif _cell:
        _remark = "of rows {first_row} to {last_row}, columns {first_column} to {last_column}".format(**_cell)
        _params = {"cell": _cell, "width": _width}
        _where = """
            idx // $width between $cell.first_row and $cell.last_row
            and idx % $width between $cell.first_column and $cell.last_column
        """
    else:
        blocks.stop(blocks.notice(f"This tensor has no elements “{_wanted}”."))
    _rows = view.shown.sql(
        f"""
        select internal.coordinates(idx, $shape::bigint[]) as place, tested.value, reference.value as reference,
            abs(tested.value - reference.value) as error
        from (from internal.binned_elements($tested) where {_where}) as tested
        left join tensor_elements($reference) as reference using (idx)
        order by error desc nulls last, idx
        """,
        shape=nights[-1]["shape"],
        tested=nights[-1]["tensor_id"],
        reference=reference_id if cells else "",
        **_params,
    )
    blocks.section("Elements", f"{_remark}; the greatest error first", view.table("elements", _rows, "None.", size=10))


@app.cell
def _(view: View, of_case: dict[str, str], in_order: str) -> None:
    _rows = view.shown.sql(
        f"""
        select tensor_key, dtype, shape, holds, min_value, max_value, mean_value, nan_count, inf_count, is_changed,
            estimated_change
        {in_order}
        """,
        **of_case,
    )
    _links = {"tensor_key": lambda row: view.url(tensor=row["tensor_key"], reference=None, elements=None)}
    blocks.section(
        "Tensors of this case",
        "those that got worse or changed come first, in execution order",
        view.table("tensors", _rows, "None.", links=_links, hidden=("nan_count", "inf_count")),
    )


@app.cell
def _(view: View, of_case: dict[str, str]) -> None:
    _rows = view.tonight.sql(
        """
        select job, case_name, kind, op_name, cause, detail, first_bad_at, tensor_key, run_id
        from first_nonfinite where run_id = $run and may_be_mask is not true order by job, case_name, kind
        """,
        {"run": of_case["run"]},
    )
    _links = {
        "tensor_key": lambda row: view.url("tensors", job=row["job"], case=row["case_name"], tensor=row["tensor_key"])
    }
    _none = "None, apart from any -Inf that looks like a mask."
    blocks.section(
        "First NaN or Inf",
        "of each case in this run",
        view.table("first", _rows, _none, links=_links, hidden=("run_id",)),
    )


if __name__ == "__main__":
    app.run()
