-- One row per failure of any kind, for each process and case that met it, from consoles, logs and test results. A
-- failure that a process repeats has one row. An AI Core fault has one too, and `faults` says more of it.
--
-- failure_id: Unique in the lake. For an AI Core fault it is the `fault_id`.
-- kind: `core_error`, `aicpu_error`, `out_of_memory`, `communication`, `hardware`, `invalid_argument`,
--   `missing_kernel`, `compile_error`, `graph_capture`, `device_open`, `crash`, `hang`, or `other`.
-- code: The result or message id that belongs to it; never one that only wraps another.
-- meaning: That code in words.
-- summary: The failure in one line.
-- advice: What to try.
-- signature: Kind, wording or code, operator, and the message less what varies. Equal from night to night for one bug.
-- signature_id: A short name for the signature.
-- wording: The entry that recognised it; null where a code did.
-- operator: The operator, kernel or collective that it names; for a crash, the Python function that was running.
-- argument: The argument that was rejected.
-- peer: The rank, card or address at the other end.
-- size_bytes: The memory that was asked for.
-- host: The machine.
-- rank: The process's global rank.
-- is_root: False for what only followed from another failure.
-- root_failure_id: The root that it followed from; a root's own id.
-- is_wait: It is a timeout, so its cause may lie in another process.
-- is_provoked: Its test passed, or the job's tests all ended well after it, or it is a Python error that a job caught
--   before it ended well. It blames nothing.
-- is_stale: It was logged long before this run, or by a job that was then run again. It blames
--   nothing.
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
