-- The spans of one launch, timed from its first timestamp: in microseconds if the chip's counter is known, else cycles.
-- `core_cycles` is all that the core spent in that span during the launch. `is_slowest` marks the core of its type that
-- spent most, if it has peers; of equal ones, the first.
create macro internal.launch_timeline(run, chosen_job, chosen_case, launch) as table
with scaled as (
    select
        *,
        internal.core_label(core_type, core_id, block_idx) as core,
        max(duration_us / nullif(cycles, 0)) over () as us_per_cycle,
        min(start_cycle) over () as first_cycle,
        sum(cycles) over (partition by span, core) as core_cycles,
        dense_rank() over (order by core_type, core_id, if(core_id is null, block_idx, null)) as core_no
    from spans
    where run_id = run and job = chosen_job and case_name = chosen_case and launch_no = launch
)
select
    core_no,
    core_type,
    core,
    block_idx,
    span,
    cycles,
    duration_us,
    (start_cycle - first_cycle) * coalesce(us_per_cycle, 1) as starts_at,
    (start_cycle - first_cycle + cycles) * coalesce(us_per_cycle, 1) as ends_at,
    if(us_per_cycle is null, 'cycles', 'µs') as unit,
    core_cycles,
    core_no = arg_max(core_no, (core_cycles, -core_no)) over peers and min(core_no) over peers < max(core_no) over peers
        as is_slowest
from scaled
window peers as (partition by span, core_type)
order by start_cycle, core_no;
