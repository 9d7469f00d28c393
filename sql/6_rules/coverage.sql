-- One row per step and `status`: how many outcomes, tensors, metrics, times and memory sizes were compared, or why they
-- were not. `first_cases` are the first few of the `case_count` cases that they belong to. `baseline_run_id` is the run
-- in which most of those last ran. The cases that are `new_and_failing` also count as having `no_history`.
--
-- @stored per step
-- @remembers internal.case_runs: last(1 per job, case_name, ran, outcome)
-- @remembers internal.tensor_moves: false
-- @remembers internal.new_nonfinite: false
-- @remembers internal.levels: false
-- @remembers internal.stopped_metrics: false
-- @remembers internal.stand_ins: false
create view internal.coverage as
with outcomes as (
    select
        line, step, internal.case_label(job, case_name) as label, is_first_result and is_failed as is_new_and_failing,
        arg_max(run_id, step) filter (ran) over earlier as previous_run_id,
        case
            when outcome = 'skipped' then 'skipped'
            when is_echo then 'echo'
            when previous_run_id is null then 'no_history'
            when outcome is null then if(count(outcome) over earlier > 0, 'no_outcome', 'compared')
            when is_failed and was_flaky then 'flaky'
            when is_failed and count(*) filter (outcome = 'passed') over earlier = 0 then 'never_passed'
            else 'compared'
        end as status
    from internal.case_steps
    window earlier as (partition by line, job, case_name order by step rows between unbounded preceding and 1 preceding)
    qualify case_name <> '' or (count(*) over (partition by line, step, job) = 1 and (has_output or has_fault))
),
things as (
    select 'case' as kind, label as case_name, * exclude (label) from outcomes
    union all by name
    select 'case' as kind, line, step, label as case_name, 'new_and_failing' as status
    from outcomes
    where is_new_and_failing and status = 'no_history'
    union all by name
    select
        'tensor' as kind, line, step, case_name,
        case when is_judged then 'compared' when is_restless then 'restless' else 'no_history' end as status
    from internal.tensor_moves
    -- Tensors that have just turned NaN have no like past, but they were judged.
    where is_judged or nonfinite < 2 or (line, step, case_name) not in (
        select (line, step, case_name) from internal.new_nonfinite
    )
    union all by name
    select
        if(family = 'memory', 'memory size', family) as kind, line, step,
        internal.case_label(job, case_name) || if(has_no_direction, ' ' || metric, '') as case_name,
        case when has_no_direction then 'no_direction' when is_judged then 'compared' else 'no_history' end as status
    from internal.levels
    union all by name
    select 'metric' as kind, line, step, internal.case_label(job, case_name) || ' ' || metric as case_name, 'stopped'
        as status
    from internal.stopped_metrics
    union all by name
    select
        'metric' as kind, line, step, 'improved' as status,
        concat_ws(' ', nullif(internal.case_label(job, case_name), ''), metric, 'by '
            || internal.percent_text(value, baseline_value))
            as case_name
    from internal.levels
    where family = 'metric' and is_newly_better
    qualify row_number() over (partition by line, step, job, levels.case_name, topic
        order by prominence desc, metric, variant) = 1
),
per_case as (
    select
        line, step, status, case_name,
        min(list_position(['case', 'tensor', 'metric', 'time', 'memory size'], kind)) as first_kind,
        max(previous_run_id) as previous_run_id,
        count(*) filter (kind = 'case') as outcomes,
        count(*) filter (kind = 'tensor') as tensors,
        count(*) filter (kind = 'metric') as results,
        count(*) filter (kind = 'time') as times,
        count(*) filter (kind = 'memory size') as sizes
    from things
    group by all
),
usual_baselines as (
    select line, step, status, previous_run_id as baseline_run_id
    from per_case
    where previous_run_id is not null
    group by line, step, status, previous_run_id
    qualify row_number() over (partition by line, step, status order by count(*) desc, min(case_name)) = 1
)
select
    line,
    step,
    status,
    {
        'case': sum(outcomes)::bigint, 'tensor': sum(tensors)::bigint, 'metric': sum(results)::bigint,
        'time': sum(times)::bigint, 'memory size': sum(sizes)::bigint
    } as tallies,
    arg_min(case_name, first_kind || case_name, 4) as first_cases,
    count(*) as case_count,
    any_value(baseline_run_id) as baseline_run_id
from per_case left join usual_baselines using (line, step, status)
group by line, step, status;
