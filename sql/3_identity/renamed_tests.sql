-- The rows of `internal.test_names` that concern a run. A test that is new tonight leaves those of other runs as they
-- were, and so all that was concluded from them. Also the benchmarks whose names lose a host.
--
-- @stored per run
create view internal.renamed_tests as
with respelled as (
    select distinct run_id, job, test_id, case_name
    from internal.test_spellings join internal.test_names using (series, job, test_id)
)
from respelled
union all
from internal.hostless_benchmarks anti join respelled using (run_id, job, test_id);
