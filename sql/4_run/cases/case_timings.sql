-- One row per number in a timing column of a result CSV.
--
-- case_name: As in `cases`.
create view case_timings as
select stored.* replace (internal.case_of(stored.case_name, stored.test_id, names.case_name) as case_name)
from internal.stored_case_timings as stored
join runs using (run_id)
left join internal.test_names as names on names.series = runs.series and names.test_id = stored.test_id;
