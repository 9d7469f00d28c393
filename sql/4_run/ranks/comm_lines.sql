-- The rows of `comm_events`, each with its process. What precedes a process's last start is left out, and so are the
-- errors that it recovered from, and the jobs that a CI rerun repeated.
create view internal.comm_lines as
with written as (
    select
        events.* replace (
            -- A log is its namesake's even if no line says so: those of a device log carry a pid on the device.
            coalesce(
                if(bool_or(pid = internal.pid_of_log(source)) over (partition by run_id, file_id), pid, null),
                internal.pid_of_log(source),
                pid,
                try_cast(regexp_extract(writer, '\bpid=(\d+)', 1) as bigint)
            ) as pid,
            coalesce(global_rank, try_cast(regexp_extract(writer, '(?i)\[rank(\d{1,6})\]', 1) as bigint)) as global_rank
        ),
        internal.log_folder(part, source) as folder,
        origin = 'console' as is_console,
        facts.node,
        facts.host
    from comm_events as events
    semi join internal.troubled_runs using (run_id)
    left join (select file_id, node, host, is_superseded from internal.file_facts) as facts using (file_id)
    where origin <> 'dump' and is_superseded is not true
),

-- A console gives a process's rank on some lines and its pid on others. The pid comes last in a traceback.
completed as (
    select * replace (
        if(
            pid is null and global_rank is not null,
            coalesce(
                first_value(pid ignore nulls) over (of_rank rows between current row and unbounded following),
                last_value(pid ignore nulls) over (of_rank rows unbounded preceding)
            ),
            pid
        ) as pid,
        if(
            global_rank is null and pid is not null
                and min(global_rank) over of_pid = max(global_rank) over of_pid,
            min(global_rank) over of_pid,
            global_rank
        ) as global_rank
    )
    from written
    window
        of_rank as (partition by run_id, file_id, global_rank order by line_no, line_pos),
        of_pid as (partition by run_id, file_id, pid)
),

keyed as materialized (
    select *, concat_ws('|', run_id, folder, pid,
        if(is_console, concat_ws('|', source, coalesce(global_rank, if(pid is null, group_rank, null))), null))
            as voice_id
    from completed
    where pid is not null or global_rank is not null or group_name is not null and group_rank is not null
),

voices as materialized (
    select
        voice_id,
        any_value(run_id) as run_id,
        any_value(job) as job,
        any_value(node) as node,
        any_value(folder) as folder,
        any_value(pid) as pid,
        any_value(is_console) as is_console,
        any_value(global_rank) as global_rank,
        arg_max(group_rank, group_size) as widest_rank,
        max(group_size) as widest_size
    from keyed
    group by voice_id
),

-- Pids repeat across servers, so a console's process is the log's only if nothing speaks against it.
logs_of_consoles as (
    select
        console.voice_id,
        arg_max(log.voice_id, (coalesce(log.widest_rank = console.global_rank, false),
            jaro_winkler_similarity(log.folder, console.folder), log.voice_id))
            as process_id
    from (from voices where is_console) as console
    join (from voices where not is_console) as log using (run_id, job, pid)
    where internal.agrees(nullif(log.node, ''), nullif(console.node, ''))
        and not coalesce(log.widest_size > console.global_rank and log.widest_rank <> console.global_rank, false)
    group by console.voice_id
),

timed as (
    select
        * exclude (voice_id, process_id),
        coalesce(process_id, voice_id) as process_id,
        if(count(*) filter (event = 'start') over process > 1, max(logged_at) filter (event = 'start') over process,
            null)
            as restarted_at,
        greatest(restarted_at, max(logged_at) filter (event = 'resumed') over process) as sound_at
    from keyed
    left join logs_of_consoles using (voice_id)
    window process as (partition by coalesce(process_id, voice_id))
)

select * exclude (restarted_at)
from timed
where not coalesce(
    logged_at < if(event in ('member', 'group_root', 'address', 'nic', 'tls', 'connect_limit', 'exec_limit'),
        restarted_at, sound_at),
    false
);
