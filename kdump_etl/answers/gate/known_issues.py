"""What a verdict says of the file of known issues itself. The muting is in `sql/6_rules/with_known_issues.sql`."""

from collections.abc import Iterator
from typing import Any

from kdump_etl.answers.gate.verdict import some

_MOST_NAMED = 10
#: One file serves all series, so an entry that the latest run of another needs is not idle.
IDLE_ENTRIES = """
with used as (
    select run_id, unnest(known_issue_nos) as issue_no from internal.judgements
    union
    select run_id, issue_no from internal.known_stories join internal.timeline using (line, step)
),
latest as (
    select run_id, series from internal.run_order semi join runs using (run_id)
    qualify run_no = max(run_no) over (partition by series)
)
select run_id, title, has_expired, last_day
from internal.dated_issues as issues join runs using (run_id)
where has_expired or not exists (
    from used left join latest using (run_id)
    where used.issue_no = issues.issue_no and (used.run_id = issues.run_id or latest.series <> runs.series)
)
order by issue_no
"""


def idle_notes(rows: list[dict[str, Any]]) -> Iterator[str]:
    if expired := [f"[{row['title']}] on {row['last_day']}" for row in rows if row["has_expired"]]:
        yield f"Known issues that have ended: {some(expired, _MOST_NAMED)}."
    if idle := [f"[{row['title']}]" for row in rows if not row["has_expired"]]:
        yield f"Known issues that match nothing in this run: {some(idle, _MOST_NAMED)}."
