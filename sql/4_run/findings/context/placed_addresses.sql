-- The rows of the table `ranges` (`fault_id`, `address`, `size_bytes`), with where each lay when its launch failed.
-- `below` is the nearest live block that starts at or below it, `freed` the last freed block that held it, and
-- `placement` is `inside`, `overruns`, `freed` or `outside`; or `unknown`, where the log may lack allocations.
--
-- No step pairs every range with every block. The faults of a process are numbered as `moment`s, and a block is live
-- for a stretch of those.
create macro internal.placed_addresses(ranges, launches) as table
with asked as materialized (
    select
        given.*, run_id, job, pid, folder_case, launch.logged_at as failed_at, launch.source as failed_in,
        launch.line_no as failed_line,
        row_number() over () as range_no,
        dense_rank() over (order by run_id, job, pid, folder_case) as process_no,
        dense_rank() over (partition by run_id, job, pid, folder_case order by failed_at, failed_in, failed_line) - 1
            as moment,
        address::hugeint + greatest(size_bytes, 1) as range_end
    from query_table(ranges) as given
    join (select fault_id, run_id, job, pid, folder_case, logged_at, source, line_no from query_table(launches))
        as launch
        using (fault_id)
),

processes as materialized (select distinct process_no, run_id, job, pid, folder_case from asked
    where failed_at is not null),

own_events as not materialized (from internal.block_events semi join processes using (run_id, pid)),

blocks as materialized (
    select process_no, row_number() over () as block_no, block, block.address::hugeint + block.size_bytes as block_end
    from processes
    join internal.paired_blocks('own_events') as block using (run_id, pid)
    where internal.nested_places(block.job, block.case_name, processes.job, folder_case)
),

-- Live from the moment `born` until just before the moment `died`.
lives as materialized (
    select process_no, block_no, min(moments) as born, if(count(*) = 1, 1 << 30, max(moments)) as died
    from (
        select
            *,
            -- DuckDB takes quadratic time for a running count with a filter.
            sum((block_no is null)::int) over (
                partition by process_no order by logged_at, source, line_no,
                    block_no nulls first rows unbounded preceding
            )::bigint as moments
        from (
            select distinct process_no, null as block_no, failed_at as logged_at, failed_in as source, failed_line
                as line_no
            from asked
            union all
            select process_no, block_no, block.allocated_at, block.source, block.line_no from blocks
            union all
            select process_no, block_no, block.ended_at, block.free_source, block.free_line_no
            from blocks
            where not block.is_live
        )
    )
    where block_no is not null
    group by all
),

levels as materialized (
    select ceil(log2(max(moment) + 2))::int as top_level, unnest(range(top_level + 1))::int as level from asked
),

-- A segment tree: a block lies in the few nodes that cover its life, and a moment lies in one node of each level.
nodes as (
    select
        process_no, level, node, block_no, address, block_end,
        arg_max(block_no, block_end) over (partition by process_no, level, node order by address) as farthest_no
    from (
        select
            *,
            (born + (1 << level) - 1) >> level as low,
            least(died, 1 << top_level) >> level as high,
            unnest([if(low < high and low % 2 = 1, low, null), if(low < high and high % 2 = 1, high - 1, null)]) as node
        from (from lives where born < died) cross join levels
    )
    join (select block_no, block.address, block_end from blocks) using (block_no)
    where node is not null
),

nearest as (
    select range_no, arg_max(block, (block_end >= range_end, block.address)) as below
    from (
        select range_no, range_end, unnest([nodes.block_no, farthest_no]) as block_no
        from (select range_no, process_no, address, range_end, level, moment >> level as node
            from asked cross join levels) as point
        asof join nodes
            on nodes.process_no = point.process_no and nodes.level = point.level and nodes.node = point.node
            and nodes.address <= point.address
    )
    join blocks using (block_no)
    group by range_no
),

strays as materialized (
    select range_no, process_no, moment, address, range_end
    from asked left join nearest using (range_no)
    where below is null or range_end > below.address::hugeint + below.size_bytes
),

-- A block of at most 2^n bytes touches at most two of the cells of that size, so a range need only look into its own.
cells as materialized (
    select process_no, block_no, bits, unnest(list_distinct([block.address::hugeint >> bits, block_end - 1 >> bits]))
        as cell
    from (select *, ceil(log2(greatest(block.size_bytes, 1)))::int as bits from blocks
        semi join strays using (process_no))
),

last_freed as (
    select range_no, arg_max(block, block.freed_at) as freed
    from (select *, address::hugeint >> bits as cell from strays cross join (select distinct bits from cells)) as stray
    join cells using (process_no, bits, cell)
    join lives using (process_no, block_no)
    join blocks using (process_no, block_no)
    where died <= moment and block.freed_at is not null and block.address <= stray.address and stray.address < block_end
    group by range_no
),

mapped_over as (
    select range_no
    from strays
    join (from blocks where block.is_mapped) using (process_no)
    join lives using (process_no, block_no)
    where born <= moment and moment < died and block.address < range_end and address < block_end
    group by range_no
    having sum(least(block_end, range_end) - greatest(block.address, address)) >= any_value(range_end - address)
),

logs as (
    select process_no, any_value(first_born) as first_born, bool_or(not is_complete) as has_gaps
    from processes
    join (select process_no, min(born) as first_born from lives group by all) using (process_no)
    join memory_peaks as peaks using (run_id, pid)
    where internal.nested_places(peaks.job, peaks.case_name, processes.job, folder_case)
    group by process_no
)

select
    asked.* exclude (
        run_id, job, pid, folder_case, failed_at, failed_in, failed_line, range_no, process_no, moment, range_end
    ),
    below,
    freed,
    try_cast(address::hugeint + size_bytes - below.address - below.size_bytes as bigint) as bytes_past,
    coalesce(failed_at is not null and first_born <= moment, false) as has_allocations,
    case
        when address is null or not has_allocations then 'unknown'
        when mapped_over.range_no is not null then 'inside'
        when address::hugeint < below.address::hugeint + below.size_bytes then if(bytes_past > 0, 'overruns', 'inside')
        when freed is not null then 'freed'
        when has_gaps then 'unknown'
        else 'outside'
    end as placement
from asked
left join nearest using (range_no)
left join last_freed using (range_no)
left join mapped_over using (range_no)
left join logs using (process_no);
