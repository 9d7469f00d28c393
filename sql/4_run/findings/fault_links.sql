-- One row per fault, with its operator, tensors, dump and last prints. All of these need the exception dump to be
-- switched on, except the prints.
--
-- fault_id: The fault; joins to `faults`.
-- dump_path: Where the log says that the exception dump was written.
-- dump_source: The path of that dump in this run; joins to `tensors.source`. Null if the dump was not loaded.
-- tensors: The operator's tensors. `placement` compares each with the allocated blocks: `inside`, `overruns`, `outside`
--   or `freed`. It can also be `host`, `arguments`, `unused` or `unknown`. `tensor_id` leads to the dumped values.
-- last_records: The last three prints and the last timestamp of each failing block.
-- kernel_file: The binary to disassemble.
-- block_dim: How many blocks the launch had.
-- tiling_key: The number that selects the kernel's variant.
-- tiling_data: The tiling data from the log. If the log cut it, it is taken from the argument words.
create view fault_links as
select
    run_id, case_name, fault_id, op_type, op_name, dump_path, dump_source, tensors, last_records, kernel_file,
    block_dim, tiling_key, tiling_data
from internal.diagnoses;
