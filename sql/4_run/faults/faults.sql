-- One row per failed launch of an AI Core kernel, however many logs and consoles show it. `source` and `line_no` lead
-- to the fullest of them. `case_name` is the test whose output holds it, else the test that names its process,
-- else the deepest case folder.
--
-- fault_id: Unique in the lake.
-- host: The machine, as its own node, shard or job shows it. Null if they do not.
-- signature: Base kernel, kind and error names. Equal from night to night for one bug.
-- signature_id: A short name for the signature.
-- kind: `exception`, `trap`, `timeout` or `overflow`; `timeout_or_trap` or `unknown` where the lines do not tell.
-- base_kernel: The kernel's name without hash, tiling key and graph numbering.
-- func_name: The kernel's function, where the kernel name is a graph node's.
-- kernel_hash: Identifies the binary.
-- chip_id: Physical chip.
-- die_id: Die of that chip.
-- core_count: Cores whose record was found; see `core_errors`.
-- error_bits: The bits that any of them set.
-- error_names: Their names.
-- pc_offset: Where in the kernel the first core with an error bit stopped.
-- result_code: The task's return code, or else the API's result.
-- is_first: False for an echo: a later failure of the same process on the same device.
-- first_fault_id: The fault that an echo follows; a first fault's own id.
-- is_stale: The fault is not this run's, and blames nothing.
-- stale_reason: Why: an earlier run stored it, it is another process's, or it is too old.
-- is_superseded: A CI rerun has repeated its job since. It counts against its card, but not against the run.
-- origins: Where it was seen: `console`, `firmware`, `host`; or `dump`, if an exception dump is all that it left.
--
-- @stored per run
create view faults as
select
    run_id,
    case_name,
    job,
    host,
    fault_id,
    signature,
    left(md5(signature), 8) as signature_id,
    kind,
    base_kernel,
    failure.kernel_name as kernel_name,
    failure.func_name as func_name,
    failure.kernel_hash as kernel_hash,
    device_id,
    stream_id,
    task_id,
    pid,
    logged_at,
    chip_id,
    die_id,
    len(records) as core_count,
    error_bits,
    error_names,
    internal.code_offset(main_record.pc_current, main_record.pc_start) as pc_offset,
    result.code as result_code,
    is_first,
    first_fault_id,
    stale_reason is not null as is_stale,
    stale_reason,
    is_superseded,
    origins,
    part,
    source,
    line_no
from internal.fault_details;
