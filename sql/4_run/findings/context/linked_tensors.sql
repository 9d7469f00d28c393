-- One row per tensor of each launch of the named table: as AIC_INFO or the exception dump's lines give it, else as the
-- graph's memory lines do, with its dumped values. `address` is the one that the kernel used.
create macro internal.linked_tensors(launches) as table
with graph_lines as materialized (
    select fault_id, launch.op_name = line.op_name as is_own, line.*
    from query_table(launches) as launch
    join (from memory_events where event in ('zero_copy', 'graph_tensor', 'graph_plan', 'refresh')) as line
        using (run_id, pid)
    where (event = 'zero_copy' or is_own)
        and internal.nested_places(line.job, line.case_name, launch.job, folder_case)
        and line.logged_at <= launch.logged_at
    -- Lines repeat from step to step, and the last before the fault holds.
    qualify row_number() over (
        partition by fault_id, event, if(event in ('zero_copy', 'refresh'), address::text, line.role || line.slot)
        order by line.logged_at desc, line.source desc, line.line_no desc
    ) = 1
),

logged as (
    select fault_id, unnest(tensor)
    from (
        select fault_id, unnest(logged) as tensor, [it.address for it in logged if it.record = 'aic_info'] as described
        from query_table(launches)
    )
    where tensor.record = 'aic_info' or not list_contains(described, tensor.address)
),

planned as (
    select
        placed.fault_id, 'graph' as record, placed.role, placed.slot, placed.address, sized.size_bytes, placed.source,
        placed.line_no
    from (from graph_lines where event = 'graph_tensor') as placed
    left join (from graph_lines where event = 'graph_plan') as sized
        on sized.fault_id = placed.fault_id and sized.slot = placed.slot and placed.role = 'output'
    anti join (from query_table(launches) where logged is not null) as launch on launch.fault_id = placed.fault_id
),

replacements as (
    select fault_id, address, arg_max(other_address, (logged_at, line_no)) as used_address
    from graph_lines
    where event in ('zero_copy', 'refresh')
    group by all
),

stated as (
    select *, row_number() over (partition by fault_id, role, slot order by record, address) as copy_no
    from (from logged union all by name from planned)
),

dumped as (
    select fault_id, tensor.role, tensor.slot, 1 as copy_no, tensor as dumped, source as dump_source
    from (select fault_id, dump.source, unnest(dump.tensors) as tensor from query_table(launches))
),

compiled as (
    select fault_id, tensor.role, tensor.slot, 1 as copy_no, tensor as compiled
    from (select fault_id, unnest(compiled_tensors) as tensor from query_table(launches))
),

merged as (
    select
        fault_id, role, slot, copy_no, record, dumped,
        coalesce(stated.dtype, dumped.dtype, compiled.dtype) as dtype,
        coalesce(stated.shape, dumped.shape, compiled.shape) as shape,
        coalesce(stated.format, dumped.format, compiled.format) as format,
        coalesce(stated.address, dumped.address) as stated_address,
        coalesce(stated.size_bytes, dumped.size_bytes) as stated_bytes,
        coalesce(stated.source, dump_source) as source,
        stated.line_no
    from stated
    full join dumped using (fault_id, role, slot, copy_no)
    full join compiled using (fault_id, role, slot, copy_no)
)

select
    merged.* exclude (stated_address, stated_bytes),
    coalesce(used_address, stated_address) as address,
    if(used_address <> stated_address, stated_address, null) as planned_address,
    -- The first number in a type's name is its width.
    if(dtype = 'bool', 8, try_cast(regexp_extract(dtype, '\d+') as integer)) as dtype_bits,
    coalesce(
        stated_bytes,
        if(list_min(shape) < 0, null, try_cast(ceil(list_product([1] || shape) * dtype_bits / 8) as bigint))
            * if(shape is null, null, 1)
    ) as size_bytes
from merged
left join replacements
    on replacements.fault_id = merged.fault_id and replacements.address = stated_address and record <> 'dump';
