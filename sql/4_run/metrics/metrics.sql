-- One row per result of a benchmark. A setting, such as the batch size, has no row. It is in `config`.
--
-- case_name: As in `cases`.
-- folder: The case folder that holds the file. Benchmarks with the same name in two folders have separate histories.
create view metrics as
select
    stored.* replace (internal.case_of(stored.case_name, stored.test_id, names.case_name) as case_name),
    stored.case_name as folder
from internal.stored_metrics as stored
left join internal.renamed_tests as names using (run_id, job, test_id);
