-- One row per stretch of a pytest console that belongs to one test. The stretches of a file do not overlap.
create view internal.test_sections as
select
    run_id,
    file_id,
    first_line,
    last_line,
    internal.case_of(stored.case_name, stored.test_id, names.case_name) as case_name,
    stored.test_id
from internal.stored_test_sections as stored
join runs using (run_id)
left join internal.test_names as names on names.series = runs.series and names.test_id = stored.test_id;
