-- `internal.changes_between` as one line for each pair. It names the first few packages, and counts the rest.
create macro internal.change_summaries(pairs) as table
with worded as (
    select
        *,
        internal.change_text(fact, value_a, value_b) as text,
        starts_with(fact, 'package.') and row_number() over (
            partition by job, from_run, to_run, place
            order by not regexp_matches(fact, 'torch|npu|ascend|vllm|sglang|mindspore|numpy'), fact
        ) > 5 as is_left_out
    from internal.changes_between(pairs)
)

select
    job, from_run, to_run,
    concat_ws(
        ' and ',
        string_agg(text, ', ' order by place, fact) filter (not is_left_out),
        internal.counted(nullif(count(*) filter (is_left_out), 0), 'more package')
    ) as changes
from worded
group by all;
