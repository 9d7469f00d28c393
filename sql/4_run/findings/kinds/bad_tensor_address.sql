-- The exception dump could not read one of the kernel's tensors.
--
-- @adds to internal.found
-- @order 60
create view internal.bad_tensor_address as
select
    fault_id,
    'likely' as confidence,
    concat(
        'The kernel was given an invalid tensor address: the exception dump could not read ',
        coalesce(unread[1].size_bytes || ' bytes at ', 'the tensor at ') || internal.hex_text(unread[1].address),
        if(unread[1].address is null, 'one of its tensors', ''),
        '.'
    ) as detail,
    [internal.quoted(it, it.message) for it in unread[:3]] as evidence,
    'Check that the caller passes device memory of this device, still allocated and of the full size.' as next_step
from (select fault_id, [it for it in clues if it.clue = 'bad_address'] as unread from internal.fault_context)
where len(unread) > 0;
