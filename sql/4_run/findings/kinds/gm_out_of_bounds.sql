-- A transfer hit a bad global address, and the driver logged a page fault of the same process.
--
-- @adds to internal.found
-- @order 70
create view internal.gm_out_of_bounds as
select
    fault_id,
    if(page_fault.pid is null, 'likely', 'certain') as confidence,
    concat(
        'The kernel accessed global memory out of bounds', ' at ' || internal.hex_text(page_fault.address),
        case
            when page_fault.event = 'page_fault_wrong_device' then concat(
                ', which belongs to ', coalesce('device ' || page_fault.owner_device_id, 'another device'),
                ' but was accessed from device ' || page_fault.device_id
            )
            when bytes_past >= 0
                then ', ' || bytes_past || ' bytes past the end of the ' || internal.block_text(nearest)
            else ', where nothing was mapped'
        end,
        '.'
    ) as detail,
    [internal.quoted(page_fault, page_fault.message), internal.quoted(main_record, main_record.message)] as evidence,
    if(
        page_fault.event = 'page_fault_wrong_device',
        'Move the tensor to the device that runs the kernel, or enable peer access between the two.',
        'Check the offsets and lengths of the copy at the faulting instruction, above all in the last tile,'
            || ' and any index tensor that it uses.'
    ) as next_step
from (
    select
        *,
        if(
            page_fault.event = 'page_fault_past_block',
            {address: page_fault.other_address, size_bytes: page_fault.size_bytes},
            {address: block_below_page_fault.address, size_bytes: block_below_page_fault.size_bytes}
        ) as nearest,
        page_fault.address::hugeint - (nearest).address - (nearest).size_bytes as bytes_past
    from internal.fault_context
)
where page_fault is not null;
