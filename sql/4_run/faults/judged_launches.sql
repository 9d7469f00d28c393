-- `internal.named_launches`, with why a launch is not its run's own (`stale_reason`) and the fault that it echoes.
create view internal.judged_launches as
with launches as materialized (
    select
        failed.*,
        started_at,
        origins = ['firmware'] as is_firmware_only,
        -- The margin covers an unstated zone and a device's clock, unless that was never set. A console is written by
        -- the job itself, so it is never left over.
        'console' not in origins
            and year(logged_at) > 2000
            and logged_at < internal.local_time(started_at, tz) - interval 13 hours as is_early
    from internal.named_launches as failed
    join runs using (run_id)
),

-- Each host log states when it began, and is named after its process. Most runs need neither.
host_logs as materialized (
    select
        run_id, job, case_name, try_cast(value as timestamp) as began_at,
        try_cast(regexp_extract(source, 'plog-(\d+)_[^/]*$', 1) as bigint) as pid
    from run_facts
    where name = 'first_log_time' and run_id in (select run_id from launches where is_firmware_only or is_early)
),

processes as (select run_id, job, case_name, list(pid) as pids from host_logs where pid is not null group by all),

log_times as (select run_id, max(began_at) as last_log_began_at from host_logs group by all),

judged as (
    select
        launches.* exclude (started_at, is_early),
        case
            when seen_before.first_run_id is not null then 'already stored by run ' || seen_before.first_run_id
            when is_firmware_only and not list_contains(pids, pid)
                then 'process ' || pid || ' is in the device''s log but has no host log in this run'
            -- Where no log is any later, it is the run's date that is in doubt.
            when is_early and logged_at < last_log_began_at - interval 13 hours
                then 'logged on ' || logged_at::date || ', long before this run began'
        end as stale_reason,
        if(pid is null, concat_ws('|', file_id, writer), concat_ws('|', scope_id, folder_case, pid)) as process
    from launches
    left join internal.copied_faults as seen_before using (run_id, fault_id)
    left join processes
        on processes.run_id = launches.run_id and processes.job = launches.job
            and processes.case_name = launches.folder_case
    left join log_times on log_times.run_id = launches.run_id
),

-- Records with no failure line give only the card.
on_devices as (
    select
        *,
        (
            process, stale_reason is null,
            coalesce(device_id, min(device_id) over (partition by run_id, process, chip_id, die_id), -1 - chip_id)
        ) as context,
        task_id || concat('/', stream_id, '/', failure.flip_num, '/', failure.context_id) as task_key
    from judged
),

-- A process stays broken after a fault. With no pid, after an hour, or at the same task again, it is more likely a new
-- process.
openings as (
    select
        *,
        coalesce(
            row_number() over same_context = 1
            or internal.seconds_apart(logged_at, lag(logged_at) over same_context) > if(pid is null, 5, 3600)
            or task_key = lag(task_key) over same_context,
            false
        ) as is_first
    from on_devices
    window same_context as (partition by run_id, context order by logged_at nulls first, position)
)

select
    * exclude (process, context, task_key, is_firmware_only),
    last(if(is_first, fault_id, null) ignore nulls) over (
        partition by run_id, context order by logged_at nulls first, position
    ) as first_fault_id
from openings;
