"""A run's failures by cause, as `incidents` groups them, but with no need of a history."""

from typing import Any

from kdump_etl.derive.session import Session

_CAUSES = """
select
    -- A lone test's message may belong to another incident, such as the NaN that failed it. Only history tells.
    if(bool_and(kind = 'other') and count(distinct (job, case_name)) = 1, null, internal.incident_id(cause))
        as incident_id,
    arg_min(title, (job, case_name, title)) as title,
    any_value(reason) as reason,
    starts_with(cause, 'card ') as is_card,
    count(distinct (job, case_name)) filter (case_name <> '') as case_count,
    min(distinct internal.case_label(job, case_name), 4) filter (case_name <> '') as cases
from internal.failure_causes
group by cause
order by case_count desc, bool_and(kind = 'other'), min(logged_at), title
"""


def causes_of(session: Session, run_id: str) -> list[dict[str, Any]]:
    """Those that took most cases down come first."""
    return session.of_runs([run_id]).rows(_CAUSES)
