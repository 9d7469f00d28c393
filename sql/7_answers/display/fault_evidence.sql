-- For each regression in the table named `wanted`, the launches that failed with its signature in each run.
-- See `tensor_evidence`.
create macro internal.fault_evidence(wanted) as table
select
    regression_no,
    count(*) over (partition by regression_no, faults.run_id) as plotted,
    faults.run_id, faults.case_name, kernel_name, device_id, chip_id, core_count, source, line_no
from faults join query_table(wanted) as regression on signature = subject and faults.job = regression.job
where is_first and not is_stale
order by faults.case_name, logged_at;
