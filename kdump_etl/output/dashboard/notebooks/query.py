"""Any query on the lake."""

import marimo

app = marimo.App(width="medium", app_title="kdump: SQL")

with app.setup:
    import marimo as mo

    from kdump_etl import KdumpError
    from kdump_etl.derive.reference import entries
    from kdump_etl.output.dashboard import page
    from kdump_etl.output.dashboard.free_sql import answer
    from kdump_etl.output.report.listing import listing_of


@app.cell
def _() -> None:
    page.header("query", mo.query_params().get("run"))


@app.cell
def _() -> tuple[mo.ui.form[str, str], str]:
    example = "select run_id, started_at, suite, branch, commit_sha, cann, soc\nfrom runs\norder by started_at desc"
    query = mo.ui.code_editor(example, language="sql", min_height=110).form(submit_button_label="Run", bordered=False)
    page.section("Query", "DuckDB SQL over every table and view", query)
    return query, example


@app.cell
def _(query: mo.ui.form[str, str], example: str) -> None:
    try:
        _result = page.table(answer(query.value or example, page.MOST_CSV_ROWS), "No rows.", keep_empty_columns=True)
    except KdumpError as error:
        _result = page.part("code", str(error))
    page.section("Result", "the CSV holds up to 100,000 rows", _result)


@app.cell
def _() -> None:
    _rows = [(_entry.name + _entry.parameters, _entry.doc) for _entry in entries().values()]
    page.section(
        "Tables and views",
        "DESCRIBE NAME lists the columns, and kdump schema NAME explains them",
        page.part("table", listing_of(("name", "meaning"), _rows, len(_rows))),
    )


if __name__ == "__main__":
    app.run()
