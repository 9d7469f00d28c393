-- One row per case that is taken to have passed, unless the run reports it. A test that a terse job does not name
-- passed, which matters just before and after a failure.
--
-- @stored per step
-- @looks one run ahead
-- @remembers internal.case_results: step = last_step and internal.is_failure(outcome)
-- @remembers internal.terse_jobs: false
create view internal.implied_passes as
with failures as (
    select series, job, case_name, unnest([run_no - 1, run_no + 1]) as run_no
    from internal.case_results join internal.run_order using (run_id)
    where internal.is_failure(outcome)
)
select distinct run_id, job, case_name
from internal.terse_jobs join internal.run_order using (run_id) join failures using (series, job, run_no);
