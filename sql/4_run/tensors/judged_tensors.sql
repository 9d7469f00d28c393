-- One row per tensor that a run computed, with all that is needed to compare it without its values.
-- `nonfinite` has a bit for each of NaN (4), +Inf (2) and -Inf (1). `context` stands for what else its operator was
-- given. `follows_inputs` is false if equal inputs need not give it again. `is_delivered`: a collective brought it.
--
-- @stored per run
-- @needs internal.tensor_keys
create view internal.judged_tensors as
with judged as not materialized (
    from internal.keyed_tensors
    left join internal.tolerances using (dtype)
    where is_result and (
        coalesce(digest, checksum) is not null or is_flagged is not null
        or coalesce(min_value, max_value, mean_value, l2_norm, nan_count, inf_count) is not null
    )
),

-- Statistics do not show that the inputs are equal, so an output may carry the rounding of their type.
coarsest as (
    select run_id, job, case_name, work_key, max(rtol) as coarsest_rtol
    from judged
    where digest is null
    group by all
    having min(rtol) < max(rtol)
),

levels as (select run_id, job, case_name, bool_and(has_hidden_inputs) as has_only_modules from judged group by all),

results as (
    select
        *,
        internal.stated_tolerance(dtype, job, case_name, op_name, op_type) as stated,
        if(digest is null and rtol > 0, coalesce(coarsest_rtol, rtol), rtol) as rounding
    from judged
    left join coarsest using (run_id, job, case_name, work_key)
    inner join levels using (run_id, job, case_name)
)

select
    run_id,
    job,
    case_name,
    tensor_key,
    hash(work_key) as work_key,
    execution_no,
    role,
    rank,
    role = 'output' and exchange_key is not null as is_delivered,
    (blind_spot is null or exchange_key is not null) and (has_only_modules or not has_hidden_inputs) as follows_inputs,
    if(role = 'output', hash(other_arguments, saved_inputs), null) as context,
    nan_count,
    inf_count,
    if(
        is_about_to_be_masked,
        0,
        coalesce(nan_count > 0 or bears_flag, false)::int * 4
        + coalesce(inf_count > coalesce(neg_inf_count, 0), false)::int * 2
        + coalesce(neg_inf_count > 0, false)::int
    ) as nonfinite,
    {
        digest: digest, dtype: dtype, shape: shape, numel: numel, min_value: min_value, max_value: max_value,
        mean_value: mean_value, l2_norm: l2_norm, position_sums: position_sums, checksum: checksum,
        rtol: coalesce(stated.rtol, rounding, 0), atol: coalesce(stated.atol, atol, 0),
        -- Other bits count as a move, whatever the statistics say.
        is_strict: (greatest(stated.rtol, stated.atol) > 0) is not true,
        name: if(
            origin = 'msprobe',
            concat(op_name, ' ', role, ' ', slot, ' (rank ' || rank || coalesce(', step ' || step, '') || ')'),
            null
        ),
        blind_spot: if(exchange_key is not null, blind_spot, null)
    } as figures
from results;
