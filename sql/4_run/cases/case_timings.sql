-- One row per number in a timing column of a result CSV.
--
-- case_name: As in `cases`.
create view case_timings as
select stored.* replace (internal.case_of(stored.case_name, stored.test_id, names.case_name) as case_name)
from internal.stored_case_timings as stored
left join internal.renamed_tests as names using (run_id, job, test_id);
