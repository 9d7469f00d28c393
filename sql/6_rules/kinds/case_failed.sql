-- A case that fails, and passed when it last ran; or one that a pull request adds, and that fails.
--
-- @adds to internal.worse
-- @order 70
-- @title Failed
-- @evidence internal.case_evidence
-- @bars Failed attempts
-- @stored per step
-- @remembers internal.case_runs: ran and (is_failed or outcome = 'passed') and count(*) filter (ran and outcome =
--   'passed')
--   over (partition by line, job, case_name order by step desc) <= history_runs + 1
-- @remembers internal.stand_ins: false
create view internal.case_failed as
with outcomes as (
    select
        *,
        max(step) filter (not is_failed) over nights as passed_step,
        arg_max(run_id, step) filter (not is_failed) over nights as passed_run_id,
        -- Per attempt, by Laplace's rule, so that a short history claims neither 0 nor 1.
        (sum(failed_attempts) over history + 1) / (sum(attempts) over history + 2) as failure_rate,
        row_number() over nights = 1 as is_first,
        lead(is_pinned, 1, true) over nights as is_last,
        was_flaky or (is_pinned and lag(is_flaky) over nights) as is_known_to_flip
    from internal.case_steps semi join (from internal.case_runs where is_failed) using (case_name) cross join settings
    where ran and (is_failed or outcome = 'passed')
    window
        nights as (partition by line, job, case_name order by step),
        history as (partition by line, job, case_name order by step rows between history_runs preceding and 1 preceding)
),
added as (
    from outcomes anti join internal.whole_steps using (line, step)
    where is_pinned and is_failed and is_first
        and case_name not in (
            select case_name from outcomes where line = 'pinned' and not is_pinned and is_last and is_failed
        )
),
streaks as (
    select
        *,
        sum(failed_attempts) over streak as streak_length,
        first_value(is_known_to_flip) over streak as began_flaky,
        is_first or not began_flaky or first_value(failure_rate) over streak ** streak_length < flaky_chance
            as is_broken
    from outcomes
    where is_failed and (passed_step is not null
        or (line, step, job, case_name) in (select (line, step, job, case_name) from added))
    window streak as (partition by line, job, case_name, passed_step order by step)
)
select
    line,
    step,
    'case_failed' as kind,
    job,
    case_name,
    outcome as subject,
    concat(
        case outcome when 'timeout' then 'timed out' when 'error' then 'ended in an error' else 'failed' end,
        case when is_first then ', and has not run on the target branch' end,
        case when began_flaky then format(' {} times in a row, too often to be only flaky', streak_length) end,
        ': ' || nullif(left(split_part(trim(message, chr(10) || ' '), chr(10), 1), 120), '')
    ) as detail,
    passed_run_id as baseline_run_id,
    first_value(run_id) over (partition by line, job, case_name, passed_step order by step) as since_run_id
from streaks
where is_broken;
