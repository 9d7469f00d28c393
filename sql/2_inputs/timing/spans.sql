-- One row per span, which is the time from one timestamp of a kernel to the next. Both timestamps are from the same
-- launch on the same core. So a launch with only one timestamp has no span. `byte_offset` or `line_no` points to the
-- second timestamp.
--
-- span: The names or ids of the two timestamps, as `from -> to`. It is the same in every run.
-- from_id: The id of the first timestamp.
-- to_id: The id of the second timestamp.
-- launch_no: Which launch of this block in the case it is, from 1.
-- start_cycle: The system counter at the first timestamp.
-- cycles: The length, in ticks of the system counter. This counter is not the clock of the core.
-- duration_us: The length in microseconds. Null unless the rate of the chip's counter is known (910B, 910C, 950).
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
