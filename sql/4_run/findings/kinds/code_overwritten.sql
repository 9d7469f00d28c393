-- A core stopped with its program counter at 0.
--
-- @adds to internal.found
-- @order 30
create view internal.code_overwritten as
select
    fault_id,
    'likely' as confidence,
    'The kernel''s code was overwritten or unloaded: a core stopped with its program counter at 0.' as detail,
    [internal.quoted(lost, lost.message)] as evidence,
    'Look for a stray write by an earlier kernel or copy, and for a model or binary unloaded while its tasks ran.'
        as next_step
from (select fault_id, [it for it in cores if it.pc_current = 0][1] as lost from internal.fault_context)
where lost is not null;
