"""The first screen: every live series, the incidents of them all, and each case run by run."""

import marimo

app = marimo.App(width="medium", app_title="kdump: overview")

with app.setup:
    import marimo as mo

    from kdump_etl.output.dashboard import blocks, lists
    from kdump_etl.output.dashboard.editor import address_bar
    from kdump_etl.output.dashboard.view import View
    from kdump_etl.output.parts.night import Night
    from kdump_etl.output.parts.overview import Overview, overview_of


@app.cell
def _() -> tuple[mo.ui.batch]:
    bar = address_bar()
    mo.vstack([bar])
    return (bar,)


@app.cell
def _(bar: mo.ui.batch) -> tuple[View]:
    view = View.in_editor("overview", bar.value)
    return (view,)


@app.cell
def _(view: View) -> tuple[Overview]:
    overview = overview_of(view.lake, view.get("run") or None, run_count=view.run_count)
    _first, *_others = overview.nights
    _has_more_series = view.get("run") and len(view.lineup.live) > 1
    blocks.stack(
        blocks.shared("series.banner", overview),
        blocks.shared("series.series_list", view.links, overview),
        None if _others else blocks.shared("basics.facts", _first.facts(_first.run_id)),
        blocks.note("This is one series.", blocks.link("Show every live series.", view.url(run=None)))
        if _has_more_series
        else None,
    )
    return (overview,)


@app.cell
def _(view: View, overview: Overview) -> None:
    _open = [_one for _one in overview.incidents if _one.standing != "known"]
    blocks.bare_section(
        "Incidents",
        "one for each cause, worst first",
        lists.incidents(view, "incidents", _open, overview.nights, "Nothing is new, ongoing or just fixed."),
    )


@app.cell
def _(view: View, overview: Overview) -> tuple[Night]:
    _nights = {_night.verdict.series or _night.run_id: _night for _night in overview.nights}
    _series = view.choose("series", "Series", list(_nights), keep=False, anchored=True) if len(_nights) > 1 else None
    if _series and _series.value is None:
        blocks.stop(blocks.row(_series.html))
    night = _nights[_series.value or ""] if _series else overview.nights[0]
    blocks.section("Cases by run", "", _series and blocks.row(_series.html), lists.grid(view, night))
    return (night,)


@app.cell
def _(view: View, overview: Overview) -> None:
    blocks.bare_section(
        "Known issues",
        "they fail nothing",
        lists.incidents(view, "known", overview.groups["known"], overview.nights, "No known issue mutes anything."),
    )


@app.cell
def _(overview: Overview) -> None:
    blocks.stack(
        *(
            blocks.section(
                "Not judged, and other notes",
                overview.series_names.get(_night.run_id, ""),
                blocks.shared("series.not_judged", _night.verdict),
                blocks.shared("series.remarks", _night.verdict),
            )
            for _night in overview.nights
        )
    )


@app.cell
def _(view: View, night: Night) -> None:
    _of = f"in {night.run_id}"
    blocks.stack(
        blocks.section(
            "Flaky cases", night.verdict.series, view.table("flaky", night.flaky, "None is known.", hidden=["run_id"])
        ),
        blocks.section("Load problems", _of, view.table("problems", night.problems, "None.", hidden=["run_id"])),
    )


if __name__ == "__main__":
    app.run()
