-- The rows of `internal.failure_reports` that a process of the named table of `internal.comm_processes` wrote. One
-- from a log beside theirs, whose process said nothing of HCCL, gets a `process_id` of its own.
create macro internal.comm_failures(report_table, process_table) as table
with reports as materialized (
    select
        failure_id, run_id, job, kind, summary, is_wait, is_stale, pid, rank, logged_at, file_id, source, line_no,
        internal.log_folder(part, source) as folder
    from query_table(report_table)
    semi join query_table(process_table) using (run_id, job)
    where not is_wrapper and not is_provoked
),

writers as (select process_id, launch_id, run_id, pid, rank, sound_at, unnest(file_ids) as file_id
    from query_table(process_table)),

matches as (
    select failure_id, process_id, launch_id, sound_at, 1 as way
    from reports
    join query_table(process_table) as process using (run_id, folder, pid)
    where internal.agrees(reports.rank, process.rank)
    union all
    select failure_id, process_id, launch_id, sound_at, 2
    from reports
    join writers using (run_id, file_id, rank)
    where internal.agrees(reports.pid, writers.pid)
    union all
    select failure_id, process_id, launch_id, sound_at, 3
    from reports
    join query_table(process_table) as process using (run_id, job, rank)
    where internal.agrees(reports.pid, process.pid)
    qualify count(*) over (partition by failure_id) = 1
    union all
    select failure_id, concat_ws('|', run_id, folder, pid, rank), min(launch_id), null, 4
    from reports
    join (select distinct run_id, folder, launch_id from query_table(process_table)) using (run_id, folder)
    where internal.pid_of_log(source) is not null or rank is not null
    group by all
    having count(*) = 1
)

select reports.*, process_id, launch_id, way = 4 as is_stranger
from reports
join (from matches qualify row_number() over (partition by failure_id order by way, process_id) = 1) using (failure_id)
where not coalesce(logged_at < sound_at, false);
