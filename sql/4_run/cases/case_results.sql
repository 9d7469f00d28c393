-- One row per case that a run reports, with its last attempt.
--
-- @stored per run
create view internal.case_results as
with last_attempts as (
    select
        run_id,
        job,
        case_name,
        max(attempt) as attempts,
        count(*) filter (internal.is_failure(outcome)) as failed_attempts,
        unnest(any_value({
            outcome: outcome, duration_s: duration_s, message: message, source: source, line_no: line_no,
            file_id: file_id, ci_attempt: ci_attempt
        }) filter (is_final))
    from cases
    group by run_id, job, case_name
),

rerun as (
    select
        *,
        internal.is_failure(outcome) and is_superseded is true as is_unanswered,
        -- A rerun that names only its failures has passed the test that it does not name.
        is_unanswered and coalesce(last_terse_attempt > ci_attempt, false) as has_passed_since
    from last_attempts
    left join internal.terse_jobs using (run_id, job)
    left join (select file_id, is_superseded from internal.file_scopes) using (file_id)
)

select
    run_id,
    job,
    case_name,
    attempts + has_passed_since::int as attempts,
    failed_attempts,
    failed_attempts > 0 as ever_failed,
    if(has_passed_since, 'passed', outcome) as outcome,
    if(has_passed_since, null, duration_s) as duration_s,
    if(has_passed_since, null, message) as message,
    source,
    line_no
from rerun
where not (is_unanswered and internal.is_setup_error(case_name));
