-- `internal.keyed_tensors` of the latest attempts, with the `facts` that a comparison needs, and the `label`
-- that its result shows.
create view internal.comparables as
select
    *,
    {
        run_id: run_id, tensor_id: tensor_id, dtype: dtype, shape: shape, format: format, numel: numel,
        may_include_padding: may_include_padding, digest: digest, checksum: checksum, has_values: has_values,
        min_value: min_value, max_value: max_value, mean_value: mean_value, l2_norm: l2_norm,
        nan_count: nan_count, inf_count: inf_count, position_sums: position_sums,
        peak: greatest(abs(min_value), abs(max_value)),
        stated: internal.stated_tolerance(dtype, job, case_name, op_name, op_type),
        is_leftover: is_leftover, is_flagged: if(is_flagged, bears_flag, is_flagged), blind_spot: blind_spot,
        other_arguments: other_arguments, saved_inputs: saved_inputs, has_hidden_inputs: has_hidden_inputs
    } as facts,
    {
        run_id: run_id, job: job, case_name: case_name, op_type: op_type, op_name: op_name, role: role, slot: slot,
        desc_id: desc_id, block_idx: block_idx, rank: rank, device_id: device_id, step: step, argument: argument,
        exchange_key: exchange_key, is_result: is_result
    } as label
from internal.keyed_tensors
where old_attempt = 0;
