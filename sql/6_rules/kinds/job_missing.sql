-- A job that came in most of the last runs, or of those since it first came, and of which this run has nothing.
--
-- @adds to internal.worse
-- @order 4
-- @title Job missing
-- @stored per step
-- @remembers internal.job_results: last(usual_job_runs per job)
create view internal.job_missing as
with nights as materialized (
    select *, row_number() over (partition by line order by step) as night from internal.whole_steps
),

came as materialized (
    select line, night, run_id, job, cases, has_results, min(night) over (partition by line, job) as first_night
    from internal.job_results join nights using (run_id)
),

awaited as (
    select
        line, job, later_night as night,
        count(*) as appearances,
        -- A job that came once may have been a trial.
        least(later_night - if(appearances > 1, min(first_night), 1), usual_job_runs) as chances,
        max(came.night) as last_night,
        unnest(arg_max({baseline_run_id: run_id, cases: cases, had_results: has_results}, came.night))
    from (
        select *, unnest(range(night + 1, night + 1 + usual_job_runs)) as later_night from came cross join settings
    ) as came
    group by line, job, later_night, usual_job_runs
)

select
    awaited.line,
    tonight.step,
    'job_missing' as kind,
    job,
    '' as case_name,
    job as subject,
    concat(
        'left no file; it ran in ', appearances, ' of the last ',
        internal.counted(chances, 'run'),
        if(cases > 0, ', with ' || internal.counted(cases, 'case'), '')
    ) as detail,
    baseline_run_id,
    since.run_id as since_run_id,
    cases as cause_cases
from (from awaited anti join came using (line, job, night)) as awaited
join nights as tonight using (line, night)
join nights as since on since.line = awaited.line and since.night = last_night + 1
where 2 * appearances > chances
    -- An empty run of a series that has no jobs is a failed load, and stray logs are no job.
    and (job <> '' or had_results and (awaited.line, awaited.night) in (select (line, night) from came));
