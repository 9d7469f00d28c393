-- What `tensor_history` needs of each tensor.
--
-- @stored per run
create view internal.tensor_figures as
select
    run_id, job, case_name, tensor_key, tensor_id, op_type, op_name, role, slot, desc_id, block_idx, dtype, shape,
    min_value, max_value, mean_value, l2_norm, nan_count, inf_count, position_sums, digest, checksum, is_result
from internal.keyed_tensors;
