-- One row per timestamp, with the one before it in its launch on its core, and the cycle at which that launch began.
-- A launch ends where `entry_cycle` changes, where id 0 opens the next, or where the counter goes back.
create view internal.launch_stamps as
with current_stamps as (
    select timestamps.*, coalesce(byte_offset, line_no) as place, coalesce(name, desc_id::varchar) as label
    from timestamps
    anti join (select run_id, file_id, byte_offset as slot_at from kernel_blocks where is_stale) as stale
        on stale.run_id = timestamps.run_id and stale.file_id = timestamps.file_id and stale.slot_at = header_at
),
-- A filtered FIFO file can repeat old stamps. In the counter's order each copy follows its original.
paired as (
    select
        *,
        lag(cycle) over stream as previous_cycle,
        lag(desc_id) over stream as previous_id,
        lag(label) over stream as previous_label,
        row_number() over stream as stamp_no
    from current_stamps
    window stream as (
        partition by run_id, file_id, header_at, core_type, core_id, block_idx, entry_cycle
        order by if(line_no is null and entry_cycle is not null, cycle, 0), place, cycle
    )
),
marked as (
    select
        *,
        previous_cycle is null or cycle < previous_cycle or (desc_id = 0 and cycle = coalesce(entry_cycle, cycle))
            as opens_launch
    from paired
    where (cycle, desc_id) is distinct from (previous_cycle, previous_id)
)
select
    run_id, job, case_name, source, part, file_id, byte_offset, line_no, core_type, core_id, block_idx, entry_cycle,
    desc_id, label, cycle, previous_id, previous_label, previous_cycle, opens_launch,
    coalesce(entry_cycle, arg_max(cycle, stamp_no) filter (opens_launch) over (
        partition by run_id, file_id, header_at, core_type, core_id, block_idx, entry_cycle
        order by stamp_no rows unbounded preceding
    )) as launch_cycle
from marked
