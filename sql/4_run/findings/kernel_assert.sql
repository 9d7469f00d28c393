-- The kernel failed one of its own assertions.
create macro internal.kernel_assert(context) as table
select
    fault_id,
    if(is_assert_tied or kind = 'trap', 'certain', 'likely') as confidence,
    'The kernel failed its own assertion: '
        || trim(regexp_replace(asserts[1].message, '(?s)^(.*\[ASSERT\])?\s*(\[[^\]]*\]\s*)*(\S*/)?', ''), E' \r\n')
        as detail,
    [internal.quoted(it, it.message) for it in asserts[:3]] as evidence,
    'Find which input or tiling value breaks that condition. The kernel stopped itself, so look first at what feeds it.'
        as next_step
from query_table(context)
where asserts is not null;
