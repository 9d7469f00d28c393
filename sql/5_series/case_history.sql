-- One row per run and case that it reports, beside that case's earlier runs in the same job and series. Runs that
-- skipped the case, or lack it, say nothing about it and are passed over.
--
-- series: The run's series.
-- run_no: The run's place in its series, from 1.
-- started_at: When the run began.
-- outcome: Of the last attempt.
-- status: `new` (its first result), `passing`, `broke`, `failing`, `fixed` or `skipped`.
-- attempts: Attempts in this run.
-- failed_attempts: Those that failed.
-- passed_on_retry: It failed, then passed, within this run.
-- duration_s: Of the last attempt.
-- message: Why the last attempt did not pass.
-- previous_run_id: The last earlier run in which it ran.
-- previous_outcome: Its outcome there.
-- last_passed_run_id: The last earlier run in which it passed.
-- failing_since_run_id: The first run of the present streak of failures; null unless it failed.
-- failing_runs: The length of that streak, this run included.
-- retry_passes: Runs in which it passed on retry, among the last `settings.flaky_runs` up to this one.
-- recoveries: Runs among those in which it passed again after failing.
-- is_flaky: As known after this run: it passed on retry, or it recovered three times, or twice with one of the failures
--   lasting a single run.
-- was_flaky: As known before this run.
-- source: The file that reports the last attempt.
-- line_no: Its line there.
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
