-- A case that a job runs in several ways, such as in `eager.log` and `graph.log`. It already failed in one, and now
-- fails in another.
--
-- @adds to internal.worse
-- @stored per step
-- @needs internal.repeated_failures
-- @remembers internal.repeated_failures: last(1 per job, case_name)
-- @remembers internal.case_failed: false
create view internal.failure_spread as
with spread as (
    select
        line,
        step,
        'case_failed' as kind,
        job,
        case_name,
        'failed in more files' as subject,
        format(
            'fails in {} files of its job, and failed in only {} before; use --job-pattern to make them separate jobs',
            failed_report_count, lag(failed_report_count) over nights
        ) as detail,
        lag(run_id) over nights as baseline_run_id,
        run_id as since_run_id
    from internal.repeated_failures join internal.timeline using (run_id)
    window nights as (partition by line, job, case_name order by step)
    qualify failed_report_count > lag(failed_report_count) over nights
        and passed_report_count < lag(passed_report_count) over nights
)
from spread anti join internal.case_failed using (line, step, job, case_name, since_run_id);
