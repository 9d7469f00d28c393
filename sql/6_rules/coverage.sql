-- How many outcomes, tensors, times and memory sizes each case has that were compared, or why they were not.
-- The arguments name what the rules read.
create macro internal.coverage(case_steps, moves, nonfinite_rows, times, sizes) as table
with outcomes as (
    select
        line, step, case_name,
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
    from query_table(case_steps)
    window earlier as (partition by line, case_name order by step rows between unbounded preceding and 1 preceding)
    qualify case_name <> '' or (count(*) over (partition by line, step) = 1 and (has_output or has_fault))
),
things as (
    select 'case' as kind, * from outcomes
    union all by name
    select
        'tensor' as kind, line, step, case_name,
        case when is_judged then 'compared' when is_restless then 'restless' else 'no_history' end as status
    from query_table(moves)
    -- Tensors that have just turned NaN have no like past, but they were judged.
    where is_judged or nonfinite < 2 or (line, step, case_name) not in (
        select (line, step, case_name) from query_table(nonfinite_rows)
    )
    union all by name
    select 'time' as kind, line, step, case_name, if(is_judged, 'compared', 'no_history') as status
    from query_table(times)
    union all by name
    select 'memory size' as kind, line, step, case_name, if(is_judged, 'compared', 'no_history') as status
    from query_table(sizes)
)
select line, step, kind, case_name, status, max(previous_run_id) as baseline_run_id, count(*) as tally
from things
group by all;
