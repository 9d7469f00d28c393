-- `internal.failed_launches`, with its machine, and the case of its test where it has one: the test whose output holds
-- it, else the test whose folder does, else the test that names its process.
create view internal.named_launches as
with placed as materialized (
    select failed.*, shard, node, ci_attempt, host
    from internal.failed_launches as failed left join internal.file_facts using (run_id, file_id)
),

by_pid as (
    select fault_id, min(tests.case_name) as pid_case
    from (from placed anti join cases using (run_id, job, case_name)) as launch
    join internal.tests_by_pid as tests using (run_id, job, ci_attempt, pid)
    where internal.agrees(launch.shard, tests.shard) and internal.agrees(launch.node, tests.node)
    group by fault_id
    having count(distinct tests.case_name) = 1
)

select
    placed.* exclude (test, shard, ci_attempt) replace (
        if(test is null, coalesce(pid_case, placed.case_name), internal.case_of(test.folder, test.id, names.case_name))
            as case_name
    )
from placed
left join by_pid using (fault_id)
left join internal.renamed_tests as names
    on names.run_id = placed.run_id and names.job = test.job and names.test_id = test.id;
