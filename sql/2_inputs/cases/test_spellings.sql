-- One row per test id that a run's files use, and kind of report that gives a result for it.
--
-- @stored per run
create view internal.test_spellings as
select distinct run_id, series, job, test_id, origin, is_result is true as is_result
from (
    select run_id, job, test_id, origin, true as is_result from internal.stored_cases
    union all by name
    select run_id, job, test_id from internal.stored_case_timings
    union all by name
    select run_id, job, test_id from internal.stored_test_sections
)
join runs using (run_id)
where test_id is not null;
