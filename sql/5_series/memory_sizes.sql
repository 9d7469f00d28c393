-- Two rows per case: its largest process's peak, and what its processes still held at the end.
--
-- @stored per run
create view internal.memory_sizes as
with per_case as (
    select run_id, job, case_name, max(peak_bytes) as peak_bytes, sum(live_bytes)::bigint as live_bytes
    from memory_peaks
    group by all
    -- A log that rolled over has lost allocations or frees, so its sums say nothing.
    having bool_and(is_complete)
),
-- A process that failed had no chance to free what it held.
cut_short as (select run_id, job, case_name from internal.case_runs where is_failed or has_fault)
select run_id, job, case_name, 'peak_bytes' as metric, peak_bytes as value from per_case
union all
select run_id, job, case_name, 'live_bytes', live_bytes from per_case
anti join cut_short using (run_id, job, case_name);
