-- One row per run and case, with what that case did in earlier runs of the same job and series. An earlier run does not
-- count if it skipped the case or did not have it.
--
-- series: The run's series.
-- run_no: The run's position in its series, from 1.
-- started_at: When the run started.
-- outcome: The outcome of the last attempt.
-- status: `new` (its first result), `passing`, `broke`, `failing`, `fixed` or `skipped`.
-- attempts: How many attempts it had in this run.
-- failed_attempts: How many of them failed.
-- passed_on_retry: True if it failed and then passed in this run.
-- duration_s: How long the last attempt took.
-- message: Why the last attempt did not pass.
-- previous_run_id: The last earlier run in which it ran.
-- previous_outcome: Its outcome in that run.
-- last_passed_run_id: The last earlier run in which it passed.
-- failing_since_run_id: The run since which it has failed every time. Null if it did not fail in this run.
-- failing_runs: In how many runs in a row it has failed, including this one.
-- retry_passes: In how many of the last `settings.flaky_runs` runs it passed on a retry. This run is included.
-- recoveries: In how many of those runs it passed after it had failed in the run before.
-- is_flaky: True if it is known to be flaky after this run. That needs a pass on a retry, or three recoveries. Two
--   recoveries are enough if one of the failures lasted only one run.
-- was_flaky: True if it was known to be flaky before this run.
-- source: The file that reports the last attempt.
-- line_no: The line in that file.
--
-- @stored per step
-- @remembers internal.case_results: last(1 per job, case_name) or (
--   bool_or(ever_failed or outcome <> 'passed') over (
--     partition by line, job, case_name order by step rows between flaky_runs + 1 preceding and 1 following
--   ) and (
--     last(flaky_runs + 1 per job, case_name) or outcome <> 'skipped'
--     and count(*) filter (outcome = 'passed') over (partition by line, job, case_name order by step desc) <=
--   flaky_runs + 2
--   ))
create view case_history as
with placed as (
    select
        *,
        outcome = 'passed' and ever_failed as passed_on_retry,
        last(if(outcome <> 'skipped', run_id, null) ignore nulls) over earlier as previous_run_id,
        last(nullif(outcome, 'skipped') ignore nulls) over earlier as previous_outcome,
        last(if(outcome = 'passed', run_id, null) ignore nulls) over earlier as last_passed_run_id
    from internal.case_results
    join internal.run_order using (run_id)
    window earlier as (partition by series, job, case_name
        order by run_no rows between unbounded preceding and 1 preceding)
),

-- The runs that share a last pass are a streak of failures, and the pass that ends it.
streaks as (
    select
        *,
        case
            when outcome = 'skipped' then 'skipped'
            when previous_outcome is null then 'new'
            when outcome = 'passed' then if(previous_outcome = 'passed', 'passing', 'fixed')
            else if(previous_outcome = 'passed', 'broke', 'failing')
        end as status,
        count(*) filter (internal.is_failure(outcome)) over streak as streak_runs,
        first(if(internal.is_failure(outcome), run_id, null) ignore nulls) over streak as streak_run_id
    from placed
    window streak as (partition by series, job, case_name, last_passed_run_id order by run_no rows unbounded preceding)
),

counted as (
    select
        *,
        count(*) filter (passed_on_retry) over recent as retry_passes,
        count(*) filter (status = 'fixed') over recent as recoveries,
        count(*) filter (status = 'fixed' and streak_runs = 1) over recent as blips
    from streaks
    cross join (select flaky_runs from settings)
    window recent as (partition by series, job, case_name order by run_no rows greatest(flaky_runs - 1, 0) preceding)
),

judged as (
    select *, retry_passes > 0 or recoveries >= 3 or (recoveries = 2 and blips > 0) as is_flaky
    from counted
)

select
    run_id,
    case_name,
    job,
    series,
    run_no,
    started_at,
    outcome,
    status,
    attempts,
    failed_attempts,
    passed_on_retry,
    duration_s,
    message,
    previous_run_id,
    previous_outcome,
    last_passed_run_id,
    if(internal.is_failure(outcome), streak_run_id, null) as failing_since_run_id,
    if(internal.is_failure(outcome), streak_runs, 0) as failing_runs,
    retry_passes,
    recoveries,
    is_flaky,
    lag(is_flaky, 1, false) over (partition by series, job, case_name order by run_no) as was_flaky,
    source,
    line_no
from judged;
