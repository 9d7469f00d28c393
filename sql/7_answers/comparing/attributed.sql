-- `tensor_diff` from the table `verdicts_name` (`internal.verdicts` of `internal.run_pairs`): it adds who is to blame.
create macro internal.attributed(verdicts_name) as table
with results as materialized (
    select
        run_id, case_name, tensor_key, op_key, op_type, op_name, op_name_a, role, slot, desc_id, block_idx,
        execution_no, status, reason, metrics, a, b, is_result,
        case
            when metrics.nonfinite_mismatch_count > 0 then 'Infinity'
            when metrics.max_abs_error = 0 then 0
            else metrics.max_abs_error / nullif(a.peak, 0)
        end as peak_error
    from query_table(verdicts_name)
),

-- A fused operator's inputs have other keys. They are as before if the reference run holds the same bits.
inputs as (
    select
        case_name,
        op_key,
        peak_error,
        metrics.max_abs_error,
        case
            when status = 'added' and (case_name, b.digest) in (select (case_name, a.digest) from results)
                then 'identical'
            else status
        end as status,
        status = 'close' and coalesce(peak_error > 0, a.digest <> b.digest, false) as has_moved
    from results
    where role = 'input' and b is not null
),

executions as (
    select
        case_name,
        op_key,
        case
            when bool_or(status = 'different' or has_moved) then false
            when bool_and(status in ('identical', 'close')) then true
        end as inputs_equal,
        bool_or(status = 'different') as inputs_differ,
        bool_and(status in ('identical', 'close')) as inputs_close,
        max(peak_error) as input_error,
        max(max_abs_error) as input_abs_error
    from inputs
    group by all
)

select
    case_name, tensor_key, op_type, op_name, role, slot, status, reason,
    case
        when status not in ('close', 'different') or not is_result or peak_error = 0 then null
        when status = 'close' and metrics.max_abs_error is null and (a.digest <> b.digest) is not true then null
        when role = 'input' or inputs_differ then 'received'
        -- Any operator may magnify the rounding in its inputs a little.
        when inputs_close and not inputs_equal and peak_error <= 4 * input_error then 'received'
        -- Where terms cancel, the result shrinks but their error stays.
        when
            inputs_close and not inputs_equal and metrics.max_abs_error <= 2 * input_abs_error
            and peak_error <= 64 * input_error
            then 'received'
        when inputs_close and (status = 'different' or peak_error > 0) then 'made'
    end as cause,
    case when b is not null then inputs_equal end as inputs_equal,
    unnest(metrics),
    peak_error,
    coalesce(b.dtype, a.dtype) as dtype,
    coalesce(b.shape, a.shape) as shape,
    coalesce(b.numel, a.numel) as numel,
    desc_id, block_idx, op_key, op_name_a, is_result, execution_no,
    a.tensor_id as tensor_id_a,
    b.tensor_id as tensor_id_b
from results
left join executions using (case_name, op_key)
order by case_name, execution_no, tensor_key;
