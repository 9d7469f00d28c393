-- For each `job` and `case_name` in the table named `wanted`, one row per run in which it failed or met a failure: what
-- went wrong, and the line that shows it best. A log says more than a test report.
create macro internal.case_troubles(wanted) as table
from (
    select run_id, job, case_name, summary as message, source, line_no, if(is_root, 1, 3) as place
    from failures semi join query_table(wanted) using (job, case_name)
    where not (is_provoked or is_stale)
    union all
    select run_id, job, case_name, message, source, line_no, 2
    from case_history semi join query_table(wanted) using (job, case_name)
    where internal.is_failure(outcome)
)
qualify row_number() over (partition by run_id, job, case_name order by place, source, line_no, message) = 1;
