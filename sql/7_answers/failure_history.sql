-- One row per run, job and signature of a root failure, with its status. A failure also has a row in the run where it
-- is fixed. Faults are in `fault_history` instead. The ordinary errors of tests are in `case_history`.
--
-- signature: Joins to `failures`.
-- status: `new`, `ongoing`, `back` or `fixed`. It is fixed in the first run where the whole job ran without it. If it
--   belongs to a case, that case must have run.
-- kind: As in `failures`.
-- summary: Its first occurrence in the run, in one line.
-- failure_count: How many processes and cases had it.
-- first_run_id: The job's first run that had it.
-- since_run_id: The run since which the job has had it every time.
-- last_good_run_id: The job's run before that one; null if there was none.
create view failure_history as
select run_id, job, signature, status, kind, summary, failure_count, first_run_id, since_run_id, last_good_run_id
from internal.failure_states
where line <> 'pinned';
