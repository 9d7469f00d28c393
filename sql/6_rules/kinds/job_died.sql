-- A job that did not come to a proper end, or that lacks the results or the nodes that it has on most nights.
--
-- @adds to internal.worse
-- @order 6
-- @title Job died
-- @stored per step
-- @remembers internal.job_results: last(3 * usual_job_runs per job)
--   or step >= coalesce(max(step) filter (outcome <> 'died') over (partition by line, job), 0) - 3 * usual_job_runs
create view internal.job_died as
with compared as (
    select
        *,
        avg(has_results::int) over recent > 0.5 as usually_has_results,
        quantile_disc(node_count, 0.5) over recent as usual_node_count
    from internal.job_results
    join internal.timeline using (run_id)
    left join (select line, step, true as is_whole from internal.whole_steps) using (line, step)
    cross join settings
    window recent as (partition by line, job order by step rows between usual_job_runs preceding and 1 preceding)
),

troubles as (
    select
        *,
        case
            when outcome = 'died' then {subject: ending, detail: detail}
            -- One or two tests may be skipped on purpose. With no jobs, a run's lost results are its missing cases.
            when usually_has_results and not has_results and skipped_cases > 2 and is_whole
                then {subject: 'all_skipped', detail: 'skipped all its ' || internal.counted(skipped_cases, 'test')}
            when usually_has_results and not has_results and cases = 0 and (job <> '' or is_whole is null)
                then {subject: 'no_results', detail: 'left files, but no test result that could be read'}
            when node_count < usual_node_count and is_whole
                then {
                    subject: 'node_missing',
                    detail: format('left files from {} of its usual {} nodes', node_count, usual_node_count)
                }
        end as trouble
    from compared
),

spells as (
    select
        *,
        arg_max(run_id, step) filter (trouble is null) over nights as good_run_id,
        arg_max(cases, step) filter (trouble is null) over nights as good_cases
    from troubles
    window nights as (partition by line, job order by step)
)

select
    line,
    step,
    'job_died' as kind,
    job,
    '' as case_name,
    trouble.subject,
    trouble.detail,
    good_run_id as baseline_run_id,
    first_value(run_id) over (partition by line, job, good_run_id order by step) as since_run_id,
    'job' as explains,
    greatest(good_cases - cases, 0) as cause_cases
from spells
where trouble is not null;
