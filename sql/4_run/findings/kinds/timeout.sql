-- The watchdog stopped the kernel, or one of its units waited too long.
--
-- @adds to internal.found
-- @order 110
create view internal.timeout as
select
    fault_id,
    if(reported_kind = 'timeout', 'certain', 'likely') as confidence,
    if(
        reported_kind = 'timeout',
        'The kernel timed out: it was still running when the watchdog stopped it.',
        'The kernel timed out inside a core: ' || waited.meaning || '.'
    ) as detail,
    if(
        reported_kind = 'timeout',
        [internal.quoted(result, concat_ws(': ', 'result ' || result.code, result.meaning))],
        [internal.quoted(main_record, main_record.message)]
    ) as evidence,
    'See what the instruction at that offset waits for: a flag that is never set, a loop bound from bad tiling or,'
        || ' in a collective operator, a rank that failed or came late.' as next_step
from (select *, [it for it in bits if contains(it.name, 'timeout')][1] as waited from internal.fault_context)
where reported_kind = 'timeout' or waited is not null;
