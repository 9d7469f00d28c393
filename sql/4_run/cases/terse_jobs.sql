-- One row per job with a console that names only the tests that failed, as `pytest -q` does.
--
-- @stored per run
create view internal.terse_jobs as
select run_id, job, max(coalesce(ci_attempt, 1)) as last_terse_attempt
from internal.stored_problems left join (select file_id, ci_attempt from files) using (file_id)
where code = 'unnamed_tests'
group by all;
