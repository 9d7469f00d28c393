-- One row per failure, for each process and case that had it. Failures are found in consoles, logs and test results. If
-- a process repeats a failure, it still has one row. A fault is a failure too, and the view `faults` says more about
-- it.
--
-- failure_id: Unique in the lake. For a fault it is the `fault_id`.
-- kind: `core_error`, `aicpu_error`, `out_of_memory`, `communication`, `hardware`, `invalid_argument`,
--   `missing_kernel`, `compile_error`, `graph_capture`, `device_open`, `crash`, `hang`, or `other`.
-- code: Its API result or message id. Codes that only pass on another error, such as EZ9999, are not used.
-- meaning: What that code means.
-- summary: The failure in one line.
-- advice: What to try.
-- signature: A text that is the same in every run for the same bug. It holds the kind, the wording or code, the
--   operator, and the message without numbers, addresses and folders.
-- signature_id: A short id for the signature.
-- wording: The name of the `[[wording]]` rule that recognised it. Null if its code did.
-- operator: The operator, kernel or collective that it names. For a crash: the Python function that was running.
-- argument: The argument that was rejected.
-- peer: The rank, card or address at the other end.
-- size_bytes: The memory that was asked for.
-- host: The machine.
-- rank: The process's global rank.
-- is_root: True for a cause. False for a failure that only followed from another one.
-- root_failure_id: The failure that caused it. For a root failure: its own id.
-- is_wait: True for a timeout. Its cause may be in another process.
-- is_provoked: True if the failure did no harm, so it does not fail the gate. For example, a test provoked the error
--   and passed. It is also true if the job's tests all ended well after it, or if the job caught a Python error and
--   then ended well.
-- is_stale: True if the failure is old, so it does not fail the gate. It was logged long before this run, or its job
--   was run again.
-- fault_id: Joins to `faults`; null for any other failure.
-- evidence: The lines that show it.
--
-- @stored per run
-- @needs internal.failure_reports
create view failures as
with recursive parents as materialized (from internal.failure_parents),

families as (
    select failure_id, failure_id as root_failure_id from internal.failure_reports anti join parents using (failure_id)
    union all
    select parents.failure_id, root_failure_id from families join parents on parents.parent_id = families.failure_id
)

select
    run_id, job, case_name, failure_id, kind, code, meaning, summary, advice, signature,
    left(md5(signature), 8) as signature_id,
    wording, operator, argument, peer, size_bytes,
    coalesce(if(voice_rank is null, host, null), voice_host, host) as host,
    coalesce(voice_rank, rank) as rank,
    pid, device_id, logged_at,
    -- Failures that would each follow from the other are roots.
    coalesce(families.root_failure_id, failure_id) = failure_id as is_root,
    coalesce(families.root_failure_id, failure_id) as root_failure_id,
    is_wait, is_provoked, is_stale, fault_id,
    [{source: it.source, line_no: it.line_no, text: it.text} for it in evidence] as evidence,
    part, source, file_id, line_no
from internal.failure_reports
left join families using (failure_id)
left join (select failure_id, rank as voice_rank, host as voice_host from internal.rank_voices) using (failure_id);
