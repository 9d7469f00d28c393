-- A tensor lies in a block that was freed before the fault, and in no live one.
--
-- @adds to internal.found
-- @order 40
create view internal.use_after_free as
select
    fault_id,
    'likely' as confidence,
    'The kernel used freed memory: ' || array_to_string(
        [
            internal.tensor_text(it) || ' lies in the ' || internal.block_text(it.freed) || ', freed at '
                || it.freed.freed_at
            for it in dangling[:3]
        ],
        '; '
    ) || '.' as detail,
    flatten([
        [
            internal.quoted(it, internal.tensor_text(it)),
            {
                source: it.freed.free_source, line_no: it.freed.free_line_no,
                text: 'frees the ' || internal.block_text(it.freed)
            }
        ]
        for it in dangling[:3]
    ]) as evidence,
    'Launches are asynchronous: synchronise the stream before that free, or keep the tensor until the kernel ends.'
        as next_step
from (select *, [it for it in tensors if it.placement = 'freed'] as dangling from internal.fault_context)
where len(dangling) > 0;
