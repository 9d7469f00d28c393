-- One row per fault, with its operator and what the run holds of it. Needs exception dump to be on, except for prints.
--
-- fault_id: The fault; joins to `faults`.
-- dump_path: Where the log says that the exception dump was written.
-- dump_source: That dump in this run; joins to `tensors.source`. Null if it was not collected.
-- tensors: The operator's tensors. `placement` is `inside`, `overruns`, `outside` or `freed` against the allocations,
--   or else `host`, `arguments`, `unused` or `unknown`. `tensor_id` leads to dumped values.
-- last_records: The last three prints and the last timestamp of each failing block.
-- kernel_file: The binary to disassemble.
-- block_dim: Blocks in the launch.
-- tiling_key: Selects the kernel's variant.
-- tiling_data: From the log, or from the argument words where the log cut it.
create view fault_links as
select
    run_id, case_name, fault_id, op_type, op_name, dump_path, dump_source, tensors, last_records, kernel_file,
    block_dim, tiling_key, tiling_data
from internal.diagnoses;
