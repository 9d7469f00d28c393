-- One row per fault, with all that bears on it. Each finding reads only this.
-- `cores` has one of the `core_count` cores for each way in which they failed.
--
-- @stored per run
-- @needs internal.fault_details
create view internal.fault_context as
with chosen as materialized (
    select *, [it.file_id for it in sightings] as file_ids
    from internal.fault_details
),

with_operator as materialized (from internal.with_operators('chosen')),

with_dump as materialized (from with_operator left join internal.linked_dumps('with_operator') using (fault_id)),

page_faults as materialized (from internal.linked_page_faults('chosen')),

asked_ranges as (
    from internal.linked_tensors('with_dump')
    union all by name
    select fault_id, 'page_fault' as role, page_fault.address, 0 as size_bytes from page_faults
),

-- Some addresses have no allocation line and yet are sound. An input that lives on the host is copied for the kernel,
-- but AIC_INFO shows the original, far above or below the device's address range.
placed_tensors as (
    select
        placed.* replace (
            case
                when size_bytes = 0 or address = 0 and record <> 'dump' and coalesce(len(shape), 0) = 0 then 'unused'
                when placement = 'inside' then placement
                when role = 'tiling' or address::hugeint - main_record.para_base between 0 and 8 * len(words) - 1
                    then 'arguments'
                when record = 'aic_info' and role = 'input' and address > 0 and not coalesce(address in words, false)
                    and (address >= 1::ubigint << 46 or address < 1::ubigint << 40 and args_before is not null)
                    then 'host'
                else placement
            end as placement
        )
    from internal.placed_addresses('asked_ranges', 'chosen') as placed
    join (
        select fault_id, main_record, args_before, [it.value for it in coalesce(args_before, args_after)] as words
        from with_operator
    ) using (fault_id)
),

tensor_lists as (
    select
        fault_id,
        list(tensor order by list_position(['input', 'output', 'workspace'], role), role, slot, copy_no)
            filter (role <> 'page_fault') as tensors,
        any_value(below) filter (role = 'page_fault') as block_below_page_fault
    from placed_tensors as tensor
    group by fault_id
),

-- Cores that failed alike tell no more than the first of them.
core_lists as (
    select fault_id, list(core order by len(error_bits) = 0, core_type, core_id, serial_no) as cores
    from core_errors as core
    semi join (
        select fault_id, unnest(arg_min({core_type: core_type, core_id: core_id}, (core_type, core_id)))
        from core_errors
        group by fault_id, generation, error_code, error_bits, pc_current = 0
    ) as first
        on first.fault_id = core.fault_id and first.core_type is not distinct from core.core_type
        and first.core_id is not distinct from core.core_id
    group by fault_id
),

bit_lists as (
    select
        fault_id,
        list({bit: bit, name: name, unit: unit, meaning: meaning, is_hardware: is_hardware} order by bit) as bits
    from (select fault_id, main_record.generation, unnest(error_bits) as bit from chosen)
    left join internal.error_bits using (generation, bit)
    group by fault_id
),

word_lists as (
    select fault_id, list(word order by core_type, block_idx, core_id, source, line_no, byte_offset) as last_words
    from internal.linked_last_words('chosen') as word
    group by fault_id
),

-- The marker writes `/` and `.` in a node's name as `_`.
memsets as (
    select distinct fault_id, true as has_memset
    from with_operator as launch
    join (from fault_clues where clue = 'memset') as marker using (run_id)
    where internal.agrees(marker.pid, launch.pid)
        and coalesce(starts_with(marker.op_name || '_', translate(launch.op_name, '/.', '__') || '_'), true)
),

memory_results as (
    select *, null::bigint as device_id, null::bigint as stream_id, null::bigint as task_id, null::bigint as context_id
    from error_codes
    where code in ('507053', '507054', '507055')
),

memory_faults as (
    select fault_id, arg_min(line, line_no) as memory_fault
    from internal.lines_of_launches('memory_results', 'chosen') as line
    group by fault_id
)

select
    with_dump.* exclude (logged, compiled_tensors) replace (
        coalesce(op_name, dump.op_name) as op_name, coalesce(op_type, dump.op_type) as op_type
    ),
    len(records) as core_count,
    coalesce(cores, []) as cores,
    coalesce(bits, []) as bits,
    coalesce(tensors, []) as tensors,
    coalesce(last_words, []) as last_words,
    page_fault,
    block_below_page_fault,
    asserts,
    is_assert_tied,
    has_memset,
    memory_fault
from with_dump
left join core_lists using (fault_id)
left join bit_lists using (fault_id)
left join tensor_lists using (fault_id)
left join word_lists using (fault_id)
left join page_faults using (fault_id)
left join internal.linked_asserts('chosen') using (fault_id)
left join memsets using (fault_id)
left join memory_faults using (fault_id);
