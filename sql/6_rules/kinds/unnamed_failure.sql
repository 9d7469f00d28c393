-- A job whose totals count more failed tests than in its last run, while no file names one.
--
-- @adds to internal.worse
-- @stored per step
-- @remembers internal.job_results: last(1 per job)
create view internal.unnamed_failure as
select
    line,
    step,
    'case_failed' as kind,
    job,
    '' as case_name,
    'unnamed' as subject,
    internal.counted(unnamed_failures, 'test') || ' failed, and no file says which; run with -v or keep a JUnit report'
        as detail,
    lag(run_id) over nights as baseline_run_id,
    run_id as since_run_id
from internal.job_results join internal.timeline using (run_id)
window nights as (partition by line, job order by step)
qualify unnamed_failures > lag(unnamed_failures + failed_cases) over nights;
