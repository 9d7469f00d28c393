-- The spans of one launch, timed from its first timestamp: in microseconds if the chip's counter is known, else cycles.
create macro internal.launch_timeline(run, chosen_case, launch) as table
with scaled as (
    select *, max(duration_us / nullif(cycles, 0)) over () as us_per_cycle, min(start_cycle) over () as first_cycle
    from spans
    where run_id = run and internal.case_label(job, case_name) = chosen_case and launch_no = launch
)
select
    concat_ws(' ', core_type, coalesce(core_id::varchar, 'block ' || block_idx)) as core,
    block_idx,
    span,
    cycles,
    duration_us,
    (start_cycle - first_cycle) * coalesce(us_per_cycle, 1) as starts_at,
    (start_cycle - first_cycle + cycles) * coalesce(us_per_cycle, 1) as ends_at,
    if(us_per_cycle is null, 'cycles', 'µs') as unit
from scaled
order by core_type, core_id, block_idx, start_cycle;
