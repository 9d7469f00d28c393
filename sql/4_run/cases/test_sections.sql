-- One row per stretch of a pytest console that belongs to one test. The stretches of a file do not overlap.
create view internal.test_sections as
select
    run_id,
    job,
    file_id,
    first_line,
    last_line,
    internal.case_of(stored.case_name, stored.test_id, names.case_name) as case_name,
    stored.test_id
from internal.stored_test_sections as stored
left join internal.renamed_tests as names using (run_id, job, test_id);
