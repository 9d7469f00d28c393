"""Which runs are old enough to prune."""

from datetime import datetime

from kdump_etl.derive.session import Session

# A run with no start time has no age, so it is pruned only by name.
_OLD_RUNS = """
select run_id from runs
where started_at is not null
qualify row_number() over (partition by series order by started_at desc, internal.name_order(run_id) desc)
    > $keep_last
    and ($before::timestamptz is null or started_at < $before)
order by started_at, internal.name_order(run_id)
"""


def old_runs(session: Session, *, before: datetime | None, keep_last: int | None) -> list[str]:
    """Oldest first. Every given condition must hold for a run."""
    return [row["run_id"] for row in session.rows(_OLD_RUNS, {"before": before, "keep_last": keep_last or 0})]
