"""Any query on the lake."""

import marimo

app = marimo.App(width="medium", app_title="kdump: query")

with app.setup:
    import marimo as mo

    from kdump_etl import KdumpError
    from kdump_etl.derive.reference import entries
    from kdump_etl.output.dashboard import blocks
    from kdump_etl.output.dashboard.editor import address_bar
    from kdump_etl.output.dashboard.free_sql import MOST_SECONDS, answer
    from kdump_etl.output.dashboard.tables import MOST_CSV_ROWS, row_count
    from kdump_etl.output.dashboard.view import View


@app.cell
def _() -> tuple[mo.ui.batch]:
    bar = address_bar()
    mo.vstack([bar])
    return (bar,)


@app.cell
def _(bar: mo.ui.batch) -> tuple[View]:
    view = View.in_editor("query", bar.value)
    return (view,)


@app.cell
def _(view: View) -> tuple[str]:
    _example = "select run_id, started_at, suite, branch, commit_sha, cann, soc\nfrom runs\norder by started_at desc"
    query = (view.get("q") or _example).replace("\r\n", "\n")
    _blank = view.here.on_first_pages().changed({"q": None, "result.find": None})
    _form = blocks.piece("query_form", _blank, query) if view.is_served else blocks.code(query)
    blocks.section("Query", f"DuckDB SQL over every table and view, for up to {MOST_SECONDS} s", _form)
    return (query,)


@app.cell
def _(view: View, query: str) -> None:
    if view.is_foreign and view.get("q"):
        blocks.stop(blocks.notice("A link on another site opened this query. Read it, and then press Run."))
    try:
        _result = answer(query, MOST_CSV_ROWS + 1)
    except KdumpError as _error:
        blocks.stop(blocks.notice(str(_error)))
    if isinstance(_result, str):
        blocks.stop(blocks.section("Plan", "", blocks.code(_result)))
    _is_cut = row_count(_result) > MOST_CSV_ROWS
    _cut = f"The result has more than {MOST_CSV_ROWS:,} rows, and is cut. kdump sql -o FILE writes them all."
    blocks.section(
        "Result",
        "",
        blocks.notice(_cut) if _is_cut else None,
        view.table("result", _result, "No rows.", size=100, verbatim=True),
    )


@app.cell
def _(view: View) -> None:
    _entries = [
        {"name": _one.name + _one.parameters, "kind": _one.kind, "meaning": _one.doc} for _one in entries().values()
    ]
    _rows = view.relation(_entries)
    _links = {"name": lambda row: None if row["kind"] == "macro" else view.url(q=f"from {row['name']}\nlimit 100")}
    blocks.section(
        "Tables and views",
        "DESCRIBE NAME lists the columns, and kdump schema NAME explains them",
        view.table("schema", _rows, "", links=_links, size=15),
    )


if __name__ == "__main__":
    app.run()
