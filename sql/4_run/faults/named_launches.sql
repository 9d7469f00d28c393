-- `internal.failed_launches`, with the case of its test where it has one.
create view internal.named_launches as
select
    failed.* exclude (test) replace (
        if(test is null, failed.case_name, internal.case_of(test.folder, test.id, names.case_name)) as case_name
    )
from internal.failed_launches as failed
left join internal.renamed_tests as names on names.run_id = failed.run_id and names.test_id = test.id;
