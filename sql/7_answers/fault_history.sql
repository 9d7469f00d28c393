-- One row per job, fault signature and run that showed it, and one for the run that showed it to be gone.
-- Echoes, stale faults and those of a job that was run again do not count.
--
-- signature: The fault, as in `faults`.
-- status: `new` in its job and series; `ongoing`; `back` after it was fixed, or unseen for `settings.history_runs`
--   runs; or `fixed`, once the cases that had it have really run without it.
-- case_name: The case that had it; the first by name if several did.
-- base_kernel: The kernel.
-- fault_count: Failed launches in this run.
-- case_count: Cases in which they failed.
-- is_intermittent: It has come back so often (`settings.known_returns`) that this return is no regression.
-- first_run_id: The first run of the series that had it.
-- since_run_id: The run in which it last appeared or came back.
-- last_good_run_id: The last run before that one in which the case ran. Null if there was none.
-- last_good_commit: Commit of the last good run.
-- first_bad_commit: Commit of `since_run_id`.
-- last_good_cann: CANN version of the last good run.
-- first_bad_cann: CANN version of `since_run_id`.
-- changes: Which of the two differ, in words. Null if neither is known to. For a fixed fault, what differs between
--   the last run that had it and this one.
create view fault_history as
select
    run_id, signature, status, case_name, job, base_kernel, fault_count, case_count, is_intermittent,
    first_run_id, since_run_id, last_good_run_id,
    last_good_commit, first_bad_commit, last_good_cann, first_bad_cann, changes
from internal.fault_stories;
