-- The kernel's JSON asks for an argument to be cleared first, and no line shows that it was. That line has not been
-- seen in a real log, so its absence is weak evidence.
--
-- @adds to internal.found
-- @order 120
create view internal.missing_memset as
select
    fault_id,
    'possible' as confidence,
    'The kernel needs a buffer cleared before its launch, and the log shows no memset task for it.' as detail,
    [internal.quoted(json, '`parameters` asks for an initial value')] as evidence,
    'Check that a memset (atomic clean) task precedes this operator; at INFO it logs AtomicLaunchKernelWithFlag.'
        as next_step
from internal.fault_context
where json.needs_memset and json.compile_info is not null and has_memset is null;
