-- One row per run and case of which anything is known, even a folder with no outcome. Case '' is its job as a whole.
-- `is_echo`: it failed only because another case's fault had killed the device, so it did not really run.
-- `is_implied`: nothing names it, and it is only taken to have passed.
-- `has_output`: it left a log or dump, and not just a report, which may be empty.
-- `shows_faults`: it ran far enough to show a fault, and we would know of one: it had one, it passed, or it left
--   files in a job that kept its logs or had no trouble.
--
-- @stored per run
create view internal.case_runs as
with results as materialized (
    select run_id, job, case_name, outcome, attempts, failed_attempts, was_flaky, is_flaky, message, status = 'new'
        as is_first_result
    from case_history
),
evidence as (
    from results
    union all by name
    select run_id, job, case_name, 'passed' as outcome, 1 as attempts, 0 as failed_attempts, true as is_implied
    from internal.implied_passes anti join results using (run_id, job, case_name)
    union all by name
    select
        run_id,
        job,
        case_name,
        bool_or(kind in ('cann_log', 'console')) as has_log,
        bool_or(kind not in ('junit', 'results_csv', 'results_json', 'environment', 'software')) as has_output
    from files
    where kind <> 'run_toml'
    group by all
    union all by name
    select run_id, job, case_name, true as has_log, true as has_fault from internal.standing_faults
    union all by name
    select run_id, job, case_name, true as is_echo from fault_echoes
),
merged as (
    select
        run_id,
        job,
        coalesce(case_name, '') as case_name,
        any_value(outcome) as outcome,
        any_value(message) as message,
        any_value(attempts) as attempts,
        any_value(failed_attempts) as failed_attempts,
        coalesce(bool_or(was_flaky), false) as was_flaky,
        coalesce(bool_or(is_flaky), false) as is_flaky,
        coalesce(bool_or(is_first_result), false) as is_first_result,
        bool_and(is_implied is true) as is_implied,
        coalesce(bool_or(has_log), false) as has_log,
        coalesce(bool_or(has_output), false) as has_output,
        coalesce(bool_or(has_fault), false) as has_fault,
        coalesce(bool_or(is_echo), false) as is_echo,
        coalesce(bool_or(internal.is_failure(outcome)), false) as is_failed
    from (from evidence union all by name select distinct run_id, job, '' as case_name from evidence)
    group by all
)
select
    merged.* exclude (has_log),
    overflow_count,
    job_outcome,
    names_no_passes is true as is_terse,
    has_fault or (outcome is distinct from 'skipped' and not (is_echo and is_failed)) as ran,
    has_fault or ran and case
        when outcome is not null then outcome = 'passed'
        when job_outcome = 'died' or case_name = '' and cases > 0 and not has_results then false
        else bool_or(has_log) over job_run or not bool_or(is_failed) over job_run
    end as shows_faults
from merged
left join (select run_id, job, case_name, count(*) as overflow_count from overflows group by all)
    using (run_id, job, case_name)
left join (select run_id, job, outcome as job_outcome, cases, has_results, names_no_passes from internal.job_results)
    using (run_id, job)
window job_run as (partition by run_id, job);
