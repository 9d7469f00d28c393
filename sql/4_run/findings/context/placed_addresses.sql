-- The rows of the table `ranges` (`fault_id`, `address`, `size_bytes`), with where each lay when its launch failed.
-- `below` is the nearest live block that starts at or below it, `freed` the last freed block that held it, and
-- `placement` is `inside`, `overruns`, `freed` or `outside`; or `unknown`, where the log may lack allocations.
create macro internal.placed_addresses(ranges, launches) as table
with spans_asked as materialized (
    select
        asked.*, run_id, job, pid, folder_case, row_number() over () as range_no,
        (launch.logged_at, launch.source, launch.line_no) as failed_at
    from query_table(ranges) as asked
    join query_table(launches) as launch using (fault_id)
),

own_events as materialized (from internal.block_events semi join spans_asked using (run_id, pid)),

history as (
    select
        range_no,
        block,
        block.address::hugeint + block.size_bytes as block_end,
        asked.address::hugeint as range_start,
        range_start + greatest(asked.size_bytes, 1) as range_end,
        block.is_live or (block.ended_at, block.free_source, block.free_line_no) > failed_at as was_live
    from spans_asked as asked
    join internal.paired_blocks('own_events') as block using (run_id, pid)
    where failed_at[1] is not null
        and (block.allocated_at, block.source, block.line_no) < failed_at
        and internal.nested_places(block.job, block.case_name, asked.job, folder_case)
),

neighbours as (
    select
        range_no,
        arg_max(block, (block_end >= range_end, block.address))
            filter (was_live and block.address <= range_start) as below,
        arg_max(block, block.freed_at) filter (
            not was_live and block.freed_at is not null and block.address <= range_start and range_start < block_end
        ) as freed,
        sum(greatest(least(block_end, range_end) - greatest(block.address, range_start), 0))
            filter (was_live and block.is_mapped) >= any_value(range_end - range_start) as is_mapped_over
    from history
    group by range_no
),

gaps as (
    select range_no, bool_or(not is_complete) as has_gaps
    from spans_asked
    join internal.process_peaks('own_events') as peaks using (run_id, pid)
    where internal.nested_places(peaks.job, peaks.case_name, spans_asked.job, folder_case)
    group by range_no
)

select
    asked.* exclude (run_id, job, pid, folder_case, failed_at, range_no),
    below,
    freed,
    try_cast(address::hugeint + size_bytes - below.address - below.size_bytes as bigint) as bytes_past,
    neighbours.range_no is not null as has_allocations,
    case
        when address is null or not has_allocations then 'unknown'
        when is_mapped_over then 'inside'
        when address::hugeint < below.address::hugeint + below.size_bytes then if(bytes_past > 0, 'overruns', 'inside')
        when freed is not null then 'freed'
        when has_gaps then 'unknown'
        else 'outside'
    end as placement
from spans_asked as asked
left join neighbours using (range_no)
left join gaps using (range_no);
