"""The log lines that the lake keeps: those of one file, or a search in all of a run's files."""

import marimo

app = marimo.App(width="medium", app_title="kdump: lines")

with app.setup:
    import marimo as mo

    from kdump_etl.answers.line_traces import rows_from_line
    from kdump_etl.derive.json_values import json_records
    from kdump_etl.derive.literals import quote
    from kdump_etl.output.dashboard import blocks, lists, tables
    from kdump_etl.output.dashboard.editor import address_bar
    from kdump_etl.output.dashboard.paging import Pager
    from kdump_etl.output.dashboard.view import View


@app.cell
def _() -> tuple[mo.ui.batch]:
    bar = address_bar()
    mo.vstack([bar])
    return (bar,)


@app.cell
def _(bar: mo.ui.batch) -> tuple[View]:
    view = View.in_editor("lines", bar.value)
    return (view,)


@app.cell
def _(view: View) -> None:
    mo.stop(view.get("source") is not None)
    _lines = view.tonight.sql(
        """
        select run_id, job, file_id, source, line_no, level, module, message
        from internal.stored_lines order by job, source, file_id, line_no, record_no
        """
    )
    _none = "The lake keeps no log line of this run. Keep the consoles, and ascend/log, with the run."
    blocks.stack(
        blocks.section("Files", "those with most errors first", lists.files(view)),
        blocks.section(
            "Lines", "of all files", view.table("all", _lines, _none, hidden=["run_id", "job", "file_id"], size=50)
        ),
    )


@app.cell
def _(view: View) -> tuple[dict[str, str], int | None]:
    mo.stop(view.get("source") is None)
    cited = view.address.number("line")
    _files = view.tonight.rows(
        "from internal.files_named($job, $source, $line)",
        {"job": view.get("job"), "source": view.get("source"), "line": cited},
    )
    if not _files:
        _offer = blocks.link("Show its files.", view.url("lines"))
        blocks.stop(blocks.notice(f"{view.run_id} has no file “{view.get('source')}”.", _offer))
    _choice = view.choose("file", "File", {_one["file_id"]: _one["label"] for _one in _files}, keep=False)
    if _choice.value is None:
        blocks.stop(blocks.row(_choice.html))
    [file] = (_one for _one in _files if _one["file_id"] == _choice.value)
    _job, _case = file["job"], file["case_name"]
    view.title = file["source"]
    blocks.stack(
        blocks.trail(
            (view.run_id, view.links.run(view.run_id)),
            (_job, view.links.job(view.run_id, _job)),
            (_case, view.links.case(view.run_id, _job, _case)),
            ("Logs", view.url("lines")),
        ),
        blocks.heading(file["source"]),
        blocks.row(_choice.html) if len(_files) > 1 else None,
    )
    return file, cited


@app.cell
def _(view: View, file: dict[str, str], cited: int | None) -> None:
    _line = {"file": file["file_id"], "line": cited}
    _kept = "from internal.stored_lines where file_id = $file and $line between line_no and last_line_no"
    mo.stop(cited is None or bool(view.tonight.rows(_kept, _line)))
    _traces = [
        blocks.shared("basics.facts", {"table": _table, **_row})
        for _table, _row in rows_from_line(view.tonight, file["file_id"], cited or 0)
    ]
    blocks.stack(
        blocks.notice(
            f"The lake does not keep the text of line {cited:,}.",
            "By default it keeps the warnings and errors of a log, and of a console the lines around each failure.",
        ),
        blocks.section("What was read from that line", "", *_traces) if _traces else None,
    )


@app.cell
def _(view: View, file: dict[str, str], cited: int | None) -> None:
    _search = view.search("lines")
    _all = view.tonight.sql(
        f"""
        select line_no, last_line_no, header, level, message
        from internal.stored_lines where file_id = {quote(file["file_id"])} order by line_no, record_no
        """
    )
    _found = tables.matching(_all, _search.words, hidden=["line_no", "last_line_no"])
    _before = 0 if _search.words or cited is None else tables.row_count(_all.filter(f"last_line_no < {cited}"))
    _count, _size = tables.row_count(_found), 200
    _pager = Pager("lines", view.here, _size, _count, usual_start=max(0, min(_before - 40, _count - _size)))
    if not _pager.count and not _search.words:
        blocks.stop(blocks.note("The lake keeps no line of this file."))
    # A record can span lines, and the cited one may be any of them.
    _record = _all.filter(f"{cited or 0} between line_no and last_line_no").select("line_no").fetchall()
    _bar = view.list_bar(_pager, _search)
    blocks.stack(
        _bar,
        blocks.piece(
            "log",
            json_records(_found.limit(_pager.size, _pager.start)),
            _record[0][0] if _record else None,
            lambda line_no: (_url := view.url(line=line_no, **{_search.param: None})) and f"{_url}#cited",
            not _search.words,
            _pager.start == 0,
        ),
        blocks.link("Later lines", _pager.url(_pager.end)) if view.is_served and _pager.end < _pager.count else None,
    )


if __name__ == "__main__":
    app.run()
