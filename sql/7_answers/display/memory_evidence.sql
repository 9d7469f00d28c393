-- For each regression in the table named `wanted`, the memory of its case in each run, plotted in MiB.
-- See `tensor_evidence`.
create macro internal.memory_evidence(wanted) as table
select
    regression_no,
    if(subject = 'peak_bytes', max(peak_bytes) over case_run, sum(live_bytes) over case_run) / 2 ** 20 as plotted,
    peaks.run_id, pid, format_bytes(peak_bytes) as peak, format_bytes(live_bytes) as never_freed, live_blocks,
    alloc_count, free_count
from memory_peaks peaks join query_table(wanted) using (job, case_name)
where subject <> 'peak_allocated_bytes'
window case_run as (partition by regression_no, peaks.run_id)
union all by name
select regression_no, sizes.value / 2 ** 20 as plotted, sizes.run_id, format_bytes(sizes.value::bigint) as peak
from internal.measurements as sizes join query_table(wanted) using (job, case_name)
where metric = subject and subject = 'peak_allocated_bytes'
order by plotted desc, pid;
