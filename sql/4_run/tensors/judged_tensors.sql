-- One row per tensor that a run computed, with all that is needed to compare it without its values.
-- `nonfinite` has a bit for each of NaN (4), +Inf (2) and -Inf (1).
--
-- @stored per run
create view internal.judged_tensors as
select
    run_id,
    case_name,
    tensor_key,
    op_key,
    execution_no,
    role,
    nan_count,
    inf_count,
    coalesce(nan_count > 0, false)::int * 4
    + coalesce(inf_count > coalesce(neg_inf_count, 0), false)::int * 2
    + coalesce(neg_inf_count > 0, false)::int as nonfinite,
    {
        digest: digest, dtype: dtype, shape: shape, numel: numel, min_value: min_value, max_value: max_value,
        mean_value: mean_value, l2_norm: l2_norm, position_sums: position_sums,
        rtol: coalesce(rtol, 0), atol: coalesce(atol, 0)
    } as figures
from tensors left join internal.tolerances using (dtype)
where coalesce(role, '') not in ('workspace', 'buffer', 'tiling')
    and origin is distinct from 'exception_dump'
    and is_golden is not true
    and (digest is not null or coalesce(min_value, max_value, mean_value, l2_norm, nan_count, inf_count) is not null);
