-- One row per tensor: the `facts` that a comparison needs, and the `label` that its result shows.
create view internal.comparables as
select
    run_id,
    tensor_id,
    {
        run_id: run_id, tensor_id: tensor_id, dtype: dtype, shape: shape, format: format, numel: numel,
        may_include_padding: may_include_padding, digest: digest, has_values: has_values,
        min_value: min_value, max_value: max_value, mean_value: mean_value, l2_norm: l2_norm,
        nan_count: nan_count, inf_count: inf_count, position_sums: position_sums,
        peak: greatest(abs(min_value), abs(max_value))
    } as facts,
    {
        run_id: run_id, case_name: case_name, op_type: op_type, op_name: op_name, role: role, slot: slot,
        desc_id: desc_id, block_idx: block_idx,
        is_result: coalesce(role, 'input') in ('input', 'output') and origin is distinct from 'exception_dump'
        and is_golden is not true
    } as label
from internal.stored_tensors;
