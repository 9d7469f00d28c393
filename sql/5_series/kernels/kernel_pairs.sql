-- Each kernel of one side beside the same kernel of the other, as `a` and `b`; null on a side that lacks it. `sides` is
-- as in `internal.scoped_kernels`. Level 0 gives no shapes: against it, kernels pair by name and by their plain sums.
create macro internal.kernel_pairs(sides) as table
with keyed as (
    select
        *,
        bool_or(input_shapes is not null and is_b) over same_scope
        <> bool_or(input_shapes is not null and not is_b) over same_scope as is_by_name
    from internal.scoped_kernels(sides)
    where is_paired
    window same_scope as (partition by pair_no, scope)
),
merged as (
    select
        pair_no, scope, is_b, name, is_communication,
        if(is_by_name, null, input_shapes) as input_shapes,
        if(is_by_name, null, input_dtypes) as input_dtypes,
        if(is_by_name, null, input_formats) as input_formats,
        {
            job: max(job), case_name: max(case_name), rank: max(rank), op_type: max(op_type),
            task_type: arg_max(task_type, (task_type = 'AI_CPU', task_type)),
            launch_count: sum(launch_count)::bigint,
            round_count: max(round_count),
            typical_us: sum(if(is_by_name, total_us, typical_us * launch_count)) / sum(launch_count),
            spread_us: max(spread_us),
            wait_us: sum(if(is_by_name, wait_us, typical_wait_us * launch_count)) / sum(launch_count)
        } as figures
    from keyed
    group by all
)
select
    pair_no, scope, name, input_shapes, input_dtypes, input_formats, is_communication,
    any_value(figures) filter (not is_b) as a,
    any_value(figures) filter (is_b) as b
from merged
group by all;
