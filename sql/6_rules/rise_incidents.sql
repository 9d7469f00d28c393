-- One row per case and rise, from rows of `internal.rises`: the thing that rose most, and which others rose with it.
create macro internal.rise_incidents(rises) as table
with high as (
    select *, min(step) over (partition by line, case_name, measure, metric, since_run_id) as since_step
    from query_table(rises)
    where is_high or since_run_id is not null
),
-- What only creeps over its limit soon after another measure of the case did is part of the same incident.
starts as (
    select line, case_name, step as since_step
    from high
    where is_start
    group by line, case_name, step, history_runs
    qualify bool_or(is_jump or is_pinned or x - previous_x > margin / 2)
        or coalesce(step - lag(step) over (partition by line, case_name order by step) > history_runs, true)
)
select
    line,
    step,
    case_name,
    since_run_id,  -- Null while the rise waits for a second night.
    -- The finest measure says most about the cause.
    arg_max(high, (measure = 'span', measure = 'column', rise, metric)) as worst,
    count(*) - 1 as other_count
from high
where since_run_id is null or exists (
    from starts where (starts.line, starts.case_name, starts.since_step) = (high.line, high.case_name, high.since_step)
)
group by line, step, case_name, since_run_id;
