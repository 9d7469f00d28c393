-- `internal.excesses` of each case's memory.
--
-- @stored per step
-- @remembers internal.memory_sizes: value is not null and last(history_runs per case_name, metric, value is null)
create view internal.memory_levels as
with sized as (
    select
        line, step, is_pinned, run_id, case_name, metric as measure, metric, value::double as value, 1 as sample_count,
        if(metric = 'peak_bytes', memory_ratio, leak_ratio) as min_ratio,
        memory_min_bytes as min_step,
        memory_min_runs as min_runs
    from internal.memory_sizes join internal.timeline using (run_id) cross join settings
    where value is not null
)
from internal.excesses('sized');
