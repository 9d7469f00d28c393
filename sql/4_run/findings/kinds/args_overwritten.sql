-- The argument words differ before and after the launch, over the length that both lines have.
--
-- @adds to internal.found
-- @order 80
create view internal.args_overwritten as
with words as (
    select fault_id, before, after
    from (select fault_id, unnest(args_before) as before from internal.fault_context) as earlier
    join (select fault_id, unnest(args_after) as after from internal.fault_context) as later using (fault_id)
    where before.slot = after.slot
),

compared as (
    select
        fault_id,
        count(*) as word_count,
        count(*) filter (before.value <> after.value) as changed_count,
        arg_min(before, before.slot) filter (before.value <> after.value) as was,
        arg_min(after, after.slot) filter (before.value <> after.value) as became
    from words
    group by fault_id
    -- Zeros are what the runtime prints when it kept no copy.
    having changed_count > 0 and bool_or(before.value <> 0)
)

select
    fault_id,
    'likely' as confidence,
    'The kernel''s arguments were overwritten: ' || changed_count || ' of ' || word_count
        || ' words differ before and after the launch.' as detail,
    [
        internal.quoted(was, 'word ' || was.slot || ' before: ' || internal.hex_text(was.value)),
        internal.quoted(became, 'word ' || became.slot || ' after: ' || internal.hex_text(became.value))
    ] as evidence,
    'Look for an out-of-bounds write by this kernel or one that ran beside it: run one operator at a time'
        || ' (ASCEND_LAUNCH_BLOCKING=1) or under mssanitizer.' as next_step
from compared;
