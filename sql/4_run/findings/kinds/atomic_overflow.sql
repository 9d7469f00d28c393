-- A bus error alone, together with a status line of the unit that performs atomic adds.
--
-- @adds to internal.found
-- @order 90
create view internal.atomic_overflow as
select
    fault_id,
    'likely' as confidence,
    'An atomic add to global memory overflowed, unless that status came from a concurrent task.' as detail,
    [internal.quoted(status, status.message), internal.quoted(core, core.message)] as evidence,
    'Check the inputs for huge values, NaN and Inf, and that the output is cleared first; or accumulate in float32.'
        as next_step
from (
    select
        fault_id,
        [it for it in clues if it.clue = 'dha_status'][1] as status,
        [it for it in cores if it.generation in ('v1', 'stars') and it.error_code = 1 << 23][1] as core
    from internal.fault_context
)
where status is not null and core is not null;
