-- For each regression in the table named `wanted`, the root failures with its signature in each run.
-- See `tensor_evidence`.
create macro internal.failure_evidence(wanted) as table
select
    regression_no,
    count(*) over (partition by regression_no, failures.run_id) as plotted,
    failures.run_id, failures.case_name, host, rank, pid, code, source, line_no
from failures join query_table(wanted) as regression on failures.signature = subject and failures.job = regression.job
where is_root and not (is_provoked or is_stale)
order by failures.case_name, source, line_no;
