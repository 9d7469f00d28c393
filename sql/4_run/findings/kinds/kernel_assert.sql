-- The kernel failed one of its own assertions.
--
-- @adds to internal.found
-- @order 20
create view internal.kernel_assert as
select
    fault_id,
    if(is_assert_tied or kind = 'trap', 'certain', 'likely') as confidence,
    'The kernel failed its own assertion: '
        || trim(regexp_replace(asserts[1].message, '(?s)^(.*\[ASSERT\])?\s*(\[[^\]]*\]\s*)*(\S*/)?', ''), E' \r\n')
        as detail,
    [internal.quoted(it, it.message) for it in asserts[:3]] as evidence,
    'Find which input or tiling value breaks that condition. The kernel stopped itself, so look first at its inputs.'
        as next_step
from internal.fault_context
where asserts is not null;
