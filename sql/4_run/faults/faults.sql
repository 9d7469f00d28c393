-- One row per fault, which is a kernel launch that failed on an AI Core. A fault that several logs and consoles show
-- has one row. `source` and `line_no` point to the record with the most detail. `case_name` is the test whose output
-- shows the fault. If there is none, it is the test that names the fault's process, or else the deepest case folder.
--
-- fault_id: Unique in the lake.
-- host: The machine, as the files of the same node, shard or job show it. Null if they do not.
-- signature: A text that is the same in every run for the same bug. It holds `base_kernel`, `kind` and the error names.
-- signature_id: A short id for the signature.
-- kind: `exception`, `trap`, `timeout` or `overflow`. If the log does not say which, it is `timeout_or_trap` or
--   `unknown`.
-- base_kernel: The kernel's name without hash, tiling key and graph numbering.
-- func_name: The kernel's function, if `kernel_name` is the name of a graph node.
-- kernel_hash: Identifies the binary.
-- chip_id: Physical chip.
-- die_id: Die of that chip.
-- core_count: How many cores have an error record. See `core_errors`.
-- error_bits: The error bits that any of those cores set.
-- error_names: The names of those bits.
-- pc_offset: Where in the kernel the first core with an error bit stopped.
-- result_code: The task's return code. If there is none: the API's result.
-- is_first: False for an echo. An echo is a fault that follows another one in the same process, on the same device.
-- first_fault_id: For an echo: the fault that it follows. Otherwise its own id.
-- is_stale: True if the fault does not belong to this run. It then does not fail the gate.
-- stale_reason: Why it is stale: an earlier run already had it, it is from another process, or it is too old.
-- is_superseded: True if CI ran its job again. The fault still counts in `card_health`, but it does not fail the gate.
-- origins: Where it was seen: `console`, `firmware` or `host`. It is `dump` if only an exception dump shows it.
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
