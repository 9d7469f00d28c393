-- One row per run and case of which anything is known, even a folder with no outcome. Case '' is the run as a whole.
-- `is_echo`: it failed only because another case's fault had killed the device, so it did not really run.
-- `is_implied`: nothing names it, and it is only taken to have passed.
-- `has_output`: it left a log or dump, and not just a report, which may be empty.
-- `shows_faults`: had it faulted we would know, since it passed or the run kept its logs.
--
-- @stored per run
create view internal.case_runs as
with results as materialized (
    select run_id, case_name, outcome, attempts, was_flaky, is_flaky, message, status = 'new' as is_first_result
    from case_history
),
evidence as (
    from results
    union all by name
    select run_id, case_name, 'passed' as outcome, 1 as attempts, true as is_implied
    from internal.implied_passes anti join results using (run_id, case_name)
    union all by name
    select
        run_id,
        case_name,
        bool_or(kind in ('cann_log', 'console')) as has_log,
        bool_or(kind not in ('junit', 'results_csv', 'results_json', 'environment')) as has_output
    from files
    where kind <> 'run_toml'
    group by all
    union all by name
    select run_id, case_name, true as has_log, true as has_fault from faults where is_first and not is_stale
    union all by name
    select run_id, case_name, true as is_echo from fault_echoes
),
merged as (
    select
        run_id,
        coalesce(case_name, '') as case_name,
        any_value(outcome) as outcome,
        any_value(message) as message,
        any_value(attempts) as attempts,
        coalesce(bool_or(was_flaky), false) as was_flaky,
        coalesce(bool_or(is_flaky), false) as is_flaky,
        coalesce(bool_or(is_first_result), false) as is_first_result,
        bool_and(is_implied is true) as is_implied,
        coalesce(bool_or(has_log), false) as has_log,
        coalesce(bool_or(has_output), false) as has_output,
        coalesce(bool_or(has_fault), false) as has_fault,
        coalesce(bool_or(is_echo), false) as is_echo,
        coalesce(bool_or(internal.is_failure(outcome)), false) as is_failed
    from (from evidence union all by name select distinct run_id, '' as case_name from evidence)
    group by all
)
select
    merged.* exclude (has_log),
    overflow_count,
    has_fault or (outcome is distinct from 'skipped' and not (is_echo and is_failed)) as ran,
    ran and (outcome is not distinct from 'passed' or bool_or(has_log) over run or not bool_or(is_failed) over run)
        as shows_faults
from merged
left join (select run_id, case_name, count(*) as overflow_count from overflows group by all) using (run_id, case_name)
window run as (partition by run_id);
