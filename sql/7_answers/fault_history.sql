-- One row per run, job and signature of a fault, with its status. A fault also has a row in the run where it is fixed.
-- Echoes and stale faults do not count, and neither do the faults of a job that CI ran again.
--
-- signature: The fault's signature, as in `faults`.
-- status: `new`: this job never had it in this series. `ongoing`: it is still there. `back`: it was fixed, or not seen
--   for `settings.history_runs` runs, and is here again. `fixed`: the cases that had it ran without it.
-- case_name: The case that had it. If there are several: the first by name.
-- base_kernel: The kernel.
-- fault_count: How many launches failed in this run.
-- case_count: In how many cases they failed.
-- is_intermittent: True if it has already come back `settings.known_returns` times. It is then not a regression again.
-- first_run_id: The first run of the series that had it.
-- since_run_id: The run in which it last appeared or came back.
-- last_good_run_id: The last run before that one in which the case ran. Null if there was none.
-- last_good_commit: Commit of the last good run.
-- first_bad_commit: Commit of `since_run_id`.
-- last_good_cann: CANN version of the last good run.
-- first_bad_cann: CANN version of `since_run_id`.
-- changes: Whether the commit or the CANN version changed between those two runs, in words. Null if no change is known.
--   For a fixed fault, it compares the last run that had the fault with this run.
create view fault_history as
select
    run_id, signature, status, case_name, job, base_kernel, fault_count, case_count, is_intermittent,
    first_run_id, since_run_id, last_good_run_id,
    last_good_commit, first_bad_commit, last_good_cann, first_bad_cann, changes
from internal.fault_stories;
