"""What the pages of tensors, timing, memory and performance share: a thing's history, and what is worse about it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import duckdb
import marimo as mo
from markupsafe import Markup

from kdump_etl.derive.session import Params, Session
from kdump_etl.output import charts
from kdump_etl.output.dashboard import blocks
from kdump_etl.output.dashboard.view import Row, View
from kdump_etl.output.parts.recording import how_to_record

#: The height of a page's main chart.
TALL = 170
_MOST_REGRESSIONS = 3


class Level(NamedTuple):
    """What the reader chose of the numbers that the gate follows."""

    #: A row of `internal.shown_levels`; None if the address names one that the run lacks.
    row: Row | None
    html: mo.Html


def chart(
    view: View,
    title: str,
    rows: Iterable[Row],
    *,
    others: Sequence[str] = (),
    leads_to: Mapping[str, Any] | None = None,
    **options: Any,
) -> charts.Chart | None:
    """A chart by night. A point leads to this page on its run, with the parameters `leads_to`.

    A row has `run_id`, `value` and the columns `others`. It may have `is_bad`, `usual`, `limit_value` and `remark`.
    """
    by_run = {row["run_id"]: row for row in rows}

    def point(run_id: str, label: str) -> charts.Point:
        row = by_run.get(run_id, {})
        return charts.Point(
            run_id,
            label,
            row.get("value"),
            is_bad=bool(row.get("is_bad")),
            href=view.url(run=run_id, **leads_to or {}),
            usual=row.get("usual"),
            limit=row.get("limit_value"),
            remark=row.get("remark") or "",
            others={name: row.get(name) for name in others},
        )

    return charts.by_night(title, [point(*run) for run in view.shown.runs.items()], **options)


def fetched(session: Session, name: str, query: str, params: Params) -> duckdb.DuckDBPyRelation:
    """Keep the rows as the table `name`, to use them several times. A plain relation runs its query at each use."""
    session.connection.register(name, session.arrow(query, params))
    return session.connection.table(name)


def side_by_side(drawn: Iterable[charts.Chart | None]) -> mo.Html:
    """As many charts in a row as the page has room for."""
    return mo.Html(str(Markup('<div class="k-charts">{}</div>').format(blocks.markup(list(drawn)))))


def not_recorded(source: str) -> mo.Html:
    return blocks.note(f"Not recorded in this run: {source}. {how_to_record(source)}")


def regressions(view: View, case: tuple[str, str], kinds: Sequence[str]) -> mo.Html:
    """What the gate says of the case in this run, each with the way back to its incident."""
    rows = view.shown.rows(
        """
        from internal.worse_things where run_id = $run and [job, case_name] = $case and list_contains($kinds, kind)
        order by urgency desc, kind, detail
        """,
        run=view.run_id,
        case=list(case),
        kinds=list(kinds),
    )
    told = [
        blocks.notice(
            f"{'Known' if row['known_as'] else row['status'].capitalize()}: {row['detail']}.",
            row["incident_id"] and blocks.link("Incident", view.links.incident(view.run_id, row["incident_id"])),
        )
        for row in rows[:_MOST_REGRESSIONS]
    ]
    more = blocks.link(f"The case has {len(rows)} such regressions.", view.links.case(view.run_id, *case))
    return blocks.stack(*told, blocks.note(more) if len(rows) > len(told) else None)


def choose_level(view: View, title: str, levels: Sequence[Row]) -> Level:
    """Of one case's rows of `internal.ranked_levels`: the metric, and its setting where it has several."""
    metric = view.choose("metric", title, list(dict.fromkeys(row["metric"] for row in levels)), resets=("setting",))
    settings = {row["setting"]: row for row in levels if row["metric"] == metric.value}
    if not settings:
        return Level(None, metric.html)
    first = [setting for setting in _worst_settings(view, next(iter(settings.values()))) if setting in settings]
    labels = {setting: settings[setting]["config"] or settings[setting]["measure"] for setting in (*first, *settings)}
    setting = view.choose("setting", "Setting", labels, keep=len(settings) > 1)
    is_asked = len(settings) > 1 or setting.value is None
    return Level(settings.get(setting.value), blocks.stack(metric.html, setting.html if is_asked else None))


def _worst_settings(view: View, level: Row) -> list[str]:
    """Those of its metric, worst first, in the run that the parameter `worse_in` names."""
    run_id = view.get("worse_in")
    if run_id is None or run_id not in view.lineup.runs:
        return []
    query = "select setting from internal.ranked_levels($1) where [job, case_name, metric] = $2 order by place"
    rows = view.lake.of_runs([run_id]).rows(query, [run_id, [level["job"], level["case_name"], level["metric"]]])
    return [row["setting"] for row in rows]


def level_params(level: Row) -> dict[str, Any]:
    """What names a row of `internal.shown_levels` in an address."""
    return {"job": level["job"], "case": level["case_name"], "metric": level["metric"], "setting": level["setting"]}


def level_nights(view: View, levels: Sequence[Row]) -> list[list[Row]]:
    """The history of each of these rows of `internal.shown_levels`, oldest first."""
    nights: dict[tuple[object, ...], list[Row]] = {tuple(level_params(level).values()): [] for level in levels}
    query = """
        from internal.shown_levels join shown_runs using (run_id)
        where list_contains($wanted, [job, case_name, metric, setting]) order by run_no
    """
    for row in view.shown.rows(query, wanted=list(map(list, nights))) if nights else ():
        nights[tuple(level_params(row).values())].append(row)
    return list(nights.values())


def level_chart(view: View, nights: Sequence[Row], *, says_config: bool = True, **options: Any) -> charts.Chart | None:
    """Of one history from `level_nights`."""
    level = nights[-1]
    direction = f"{level['better']} is better" if level["family"] == "metric" and level["better"] else None
    config = level["config"] if says_config else None
    title = ", ".join(filter(None, (level["metric"], level["unit"], direction, config)))
    return chart(view, title, nights, leads_to=level_params(level), **options)
