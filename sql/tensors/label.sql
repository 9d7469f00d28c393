-- What a row of `tensor_diff` tells about a row of `tensors`.
create macro internal.label(t) as
{
    run_id: t.run_id, case_name: t.case_name, tensor_key: t.tensor_key, op_key: t.op_key, op_type: t.op_type,
    op_name: t.op_name, role: t.role, slot: t.slot, desc_id: t.desc_id, block_idx: t.block_idx,
    execution_no: t.execution_no,
    is_result: coalesce(t.role, 'input') in ('input', 'output') and t.origin is distinct from 'exception_dump'
    and t.is_golden is not true
};
