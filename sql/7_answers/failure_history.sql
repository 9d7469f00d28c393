-- One row per run, job and signature of a root failure that the job had, or had just stopped having. AI Core faults are
-- in `fault_history`, and the plain errors of tests in `case_history`.
--
-- signature: Joins to `failures`.
-- status: `new`, `ongoing`, `back`, or `fixed` in the job's first whole run without it, if its test ran.
-- kind: As in `failures`.
-- summary: Its first occurrence in the run, in one line.
-- failure_count: How many processes and cases had it.
-- first_run_id: The job's first run that had it.
-- since_run_id: The first of the job's runs that had it without a break.
-- last_good_run_id: The job's run before that one; null if there was none.
create view failure_history as
select run_id, job, signature, status, kind, summary, failure_count, first_run_id, since_run_id, last_good_run_id
from internal.failure_states
where line <> 'pinned';
