-- One row per stretch between two consecutive timestamps of one launch on one core. A span never crosses launches,
-- and a lone timestamp gives none. `byte_offset` or `line_no` is that of the closing timestamp.
--
-- span: The two timestamps' names, or their ids, as `from -> to`. It is the same from night to night.
-- from_id: Id of the opening timestamp.
-- to_id: Id of the closing timestamp.
-- launch_no: Counts this block's launches in the case, from 1.
-- start_cycle: The system counter at the opening timestamp.
-- cycles: Length in ticks of the system counter, which is not the core clock.
-- duration_us: Length in microseconds; null unless the job ran on a chip whose counter is known (910B, 910C, 950).
create view spans as
with numbered as (
    select
        *,
        -- Blocks move between cores, but a writer that records no entry records no block either.
        dense_rank() over (
            partition by run_id, job, case_name, core_type, block_idx, if(entry_cycle is null, core_id, null)
            order by launch_cycle, file_id
        ) as launch_no
    from internal.launch_stamps
)
select
    run_id,
    case_name,
    source,
    part,
    file_id,
    byte_offset,
    line_no,
    previous_label || ' -> ' || label as span,
    previous_id as from_id,
    desc_id as to_id,
    core_type,
    core_id,
    block_idx,
    launch_no,
    previous_cycle as start_cycle,
    try(cycle - previous_cycle) as cycles,
    cycles / counters.mhz as duration_us,
    job
from numbered
left join (select file_id, internal.counter_mhz(soc) as mhz from internal.file_facts) as counters using (file_id)
where not opens_launch
