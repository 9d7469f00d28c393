-- A tensor does not lie in one block that was live at the fault.
--
-- @adds to internal.found
-- @order 50
create view internal.address_out_of_range as
select
    fault_id,
    'likely' as confidence,
    'The kernel was given memory that was not allocated: ' || array_to_string(
        [
            internal.tensor_text(it) || if(
                it.placement = 'overruns',
                ' ends ' || it.bytes_past || ' bytes past the ' || internal.block_text(it.below),
                ' lies in no block'
            )
            for it in strays[:3]
        ],
        '; '
    ) || '.' as detail,
    [internal.quoted(it, internal.tensor_text(it)) for it in strays[:3]]
        || [
            internal.quoted(it.below, 'allocates the ' || internal.block_text(it.below))
            for it in strays[:3] if it.placement = 'overruns'
        ] as evidence,
    'Compare the size that the caller allocated with the shape, type and padding that the operator was given.'
        as next_step
from (select *, [it for it in tensors if it.placement in ('overruns', 'outside')] as strays from internal.fault_context)
where len(strays) > 0;
