-- One row per block of a kernel that timed out, with the last print or timestamp that it left, for the named table of
-- `internal.fault_context`. A block that dropped records, or whose slot is stale, has none.
--
-- mark: That record without its numbers, so that it stands for a place in the kernel.
-- marks: All that the block passed in that launch.
-- record_count: How many records it wrote in that launch.
create macro internal.last_marks(timeouts) as table
with places as materialized (
    select distinct run_id, job, fault_id, case_name as own_case, file_ids, unnest([case_name, folder_case])
        as case_name
    from query_table(timeouts)
),

records as (
    select
        *,
        coalesce(byte_offset, line_no) as place,
        coalesce(block_idx, core_id) as block,
        last_value(entry_cycle ignore nulls) over (core order by place rows unbounded preceding) as launch_cycle
    from (
        select
            run_id, job, case_name, file_id, source, line_no, byte_offset, core_type, core_id, block_idx,
            'print "' || left(trim(message, E' \r\n'), 120) || '"' as text,
            regexp_replace(message, '0[xX][0-9a-fA-F]+|-?\d+(\.\d+)?', '#', 'g') as mark
        from prints
        union all by name
        select
            run_id, job, case_name, file_id, source, line_no, byte_offset, core_type, core_id, block_idx, entry_cycle,
            'timestamp ' || coalesce(name, desc_id::varchar) as text, text as mark
        from timestamps
    )
    semi join places using (run_id, job, case_name)
    anti join (from kernel_blocks where overflowed or is_stale) using (run_id, file_id, core_type, core_id)
    window core as (partition by run_id, file_id, core_type, core_id)
),

-- A file can hold many launches, and a core runs another block in each. Its last stretch is of the last.
stretches as (
    select *, sum(is_new::int) over (core order by place) as stretch_no
    from (
        select
            *,
            coalesce(launch_cycle <> lag(launch_cycle) over in_order, false)
                or core_id is not null and block is distinct from lag(block) over in_order as is_new
        from records
        window in_order as (partition by run_id, file_id, core_type, coalesce(core_id, block) order by place)
    )
    window core as (partition by run_id, file_id, core_type, coalesce(core_id, block))
    qualify stretch_no = sum(is_new::int) over core
),

blocks as (
    select
        run_id, job, case_name, file_id, core_type, core_id, block,
        arg_max({source: source, line_no: line_no, text: text}, place) as last,
        arg_max(mark, place) as mark,
        list(distinct mark) as marks,
        count(*) as record_count
    from stretches
    group by all
)

-- Of several dumps, the last is the one of the launch that never ended.
select fault_id, core_type, block, any_value(core_id) as core_id, unnest(arg_max(
    {last: last, mark: mark, marks: marks, record_count: record_count}, (internal.name_order(last.source), record_count)
))
from (
    from blocks
    join places using (run_id, job, case_name)
    where case_name = own_case or file_id in file_ids
    qualify rank() over (partition by fault_id order by parse_dirpath(last.source) desc) = 1
)
group by fault_id, core_type, block;
