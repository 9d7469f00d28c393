-- A case for which a job has no result, although it had one in its run before.
-- A skipped case is not missing.
--
-- @adds to internal.worse
-- @order 80
-- @title Missing
-- @evidence internal.case_evidence
-- @bars Attempts
-- @stored per step
-- @remembers internal.case_runs: case_name = '' or last(2 * history_runs + 2 per job, case_name)
-- @remembers internal.job_died: true
-- @remembers internal.job_missing: job = ''
-- @absent zero
create view internal.case_missing as
with steps as materialized (from internal.case_runs join internal.whole_steps using (run_id)),
-- A job that is missing or dead, or a run in which nothing was recognised, is one event and not a hundred missing
-- cases.
-- Nor does a job that names only its failures tell which tests it ran.
nights as materialized (
    select
        line, job, step, run_id,
        row_number() over (partition by line, job order by step) as night,
        count(*) over (partition by line, job) as last_night
    from steps
    where case_name = '' and not is_terse
        and (job = '' or job_outcome is not null)
        and (line, step, job) not in (
            select (line, step, job) from internal.job_died where job <> ''
            union all
            select (line, step, job) from internal.job_missing where job = ''
        )
),
-- Where a job reports its tests, a test's folder alone is no sign that it ran to a result.
present as materialized (
    select *, outcome is null and not has_fault as lacks_result
    from steps join nights using (line, job, step, run_id)
    where case_name <> '' and (outcome is not null or case_name <> job)
),
-- Most cases are there every night, and need no closer look.
gappy as (
    select line, job, case_name
    from present
    group by line, job, case_name
    having count(*) <= any_value(last_night) - min(night) or bool_or(lacks_result) and count(outcome) > 0
),
reported as (
    from present semi join gappy using (line, job, case_name) cross join settings
    qualify not lacks_result or count(outcome) over (
        partition by line, job, case_name order by night range between history_runs preceding and current row
    ) = 0
),
seen as (
    select
        line, job, case_name, night, history_runs, known_returns, run_id, ran, outcome, has_fault, is_implied,
        lead(night) over appearances as next_night,
        night - lag(night) over appearances > 1 as is_return
    from reported
    window appearances as (partition by line, job, case_name order by night)
),
departures as (
    select
        *,
        arg_max(run_id, night) filter (ran) over history as last_run_id,
        count(*) filter (is_return) over history < greatest(known_returns, 1) as is_regular,
        internal.is_setup_error(case_name) and coalesce(bool_and(outcome = 'error') over history, false)
            as is_setup_error,
        -- A folder with no outcome may exist only on bad nights.
        count(outcome) over history > 0
        or count(*) filter (not has_fault) over history > 1
        or count(*) over history = night as is_test
    from seen
    window history as (
        partition by line, job, case_name order by night range between history_runs preceding and current row
    )
),
absences as (
    select
        line, job, case_name, last_run_id, night + 1 as since_night,
        unnest(range(night + 1, least(next_night, night + 1 + history_runs))) as night
    from departures
    where is_regular and is_test and not is_implied and last_run_id is not null and not is_setup_error
        and next_night is distinct from night + 1
)
select
    line,
    tonight.step,
    'case_missing' as kind,
    job,
    case_name,
    case_name as subject,
    if(lacks_result, 'left files, but no result', 'left no result and no file') as detail,
    last_run_id as baseline_run_id,
    since.run_id as since_run_id
from absences
join nights as tonight using (line, job, night)
join (select line, job, run_id, night as since_night from nights) as since using (line, job, since_night)
left join (select line, job, case_name, night, lacks_result from present where lacks_result)
    using (line, job, case_name, night)
-- A folder is a job from the night when its console or report is first recognised.
where job <> '' or (line, tonight.step, split_part(case_name, '/', 1)) not in (
    select (line, step, job) from steps where case_name = ''
);
