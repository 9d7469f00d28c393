"""A run's rows of `failures`, each root with what followed from it."""

from typing import Any

from kdump_etl.derive.json_values import json_records
from kdump_etl.derive.session import Session

_FAILURES = """
    with own as materialized (from failures where run_id = $run),
    followers as (
        select
            root_failure_id as failure_id,
            list(
                {failure_id: failure_id, kind: kind, summary: summary, signature: signature, job: job,
                    case_name: case_name, pid: pid, rank: rank, source: source, line_no: line_no}
                order by source, line_no, failure_id
            ) as consequences
        from own
        where not is_root and fault_id is null
        group by all
    )
    select
        * exclude (summary, advice, consequences, file_id, has_gone_on),
        summary as cause,
        advice as next_step,
        is_provoked or is_stale as is_remark,
        coalesce(consequences, []) as consequences
    from own
    left join followers using (failure_id)
    left join (
        select failure_id, kind = 'other' and is_caught and lines_after > 20 as has_gone_on
        from internal.failure_reports
        where run_id = $run
    ) using (failure_id)
    where is_root or fault_id is not null
    order by has_gone_on and followers.consequences is null, logged_at, source, line_no, failure_id
"""
_HISTORY = """
    select job, signature, status, first_run_id, since_run_id, last_good_run_id
    from failure_history
    where run_id = $run
"""


def root_failures(session: Session, run_id: str, with_history: bool) -> list[dict[str, Any]]:
    """The roots, and every AI Core fault, in order of time. An error that a program caught and outlived is last."""
    failures = json_records(session.sql(_FAILURES, {"run": run_id}))
    others = [failure for failure in failures if not failure["fault_id"]]
    known = session.rows(_HISTORY, {"run": run_id}) if others and with_history else []
    history = {(row.pop("job"), row.pop("signature")): row for row in known}
    for failure in others:
        failure["history"] = history.get((failure["job"], failure["signature"]))
    return failures


def unexamined_file_count(session: Session, run_id: str) -> int:
    """How many of the run's files were loaded by a release that looked for AI Core faults alone."""
    query = "select count(*) as files from internal.unexamined_files where run_id = $run"
    return session.rows(query, {"run": run_id})[0]["files"]
