-- `internal.rises` of each case's memory: its largest process's peak, and what its processes still held at the end.
-- `case_steps` names rows of `internal.case_runs` on the timeline that `timeline` names.
create macro internal.memory_rises(timeline, case_steps) as table
with per_case as (
    select run_id, case_name, max(peak_bytes) as peak_bytes, sum(live_bytes)::bigint as live_bytes
    from memory_peaks
    group by all
    -- A log that rolled over has lost allocations or frees, so its sums say nothing.
    having bool_and(is_complete)
),
-- A process that failed had no chance to free what it held.
cut_short as (select run_id, case_name from query_table(case_steps) where is_failed or has_fault),
sizes as (
    select run_id, case_name, 'peak_bytes' as metric, peak_bytes as value from per_case
    union all
    select run_id, case_name, 'live_bytes', live_bytes from per_case anti join cut_short using (run_id, case_name)
),
sized as (
    select
        line, step, is_pinned, run_id, case_name, metric as measure, metric, value::double as value, 1 as sample_count,
        if(metric = 'peak_bytes', memory_ratio, leak_ratio) as min_ratio,
        memory_min_bytes as min_step,
        memory_min_runs as min_runs
    from sizes join query_table(timeline) using (run_id) cross join settings
    where value is not null
)
from internal.rises('sized');
