-- `internal.failed_launches`, with why a launch is not its run's own (`stale_reason`) and the fault that it echoes.
create view internal.judged_launches as
with launches as materialized (
    select failed.*, runs.started_at, runs.tz, origins = ['firmware'] as is_firmware_only
    from internal.failed_launches as failed
    join runs using (run_id)
),

-- Ids and kernels recur with a bug. The time of a line, to the microsecond, only recurs with the line itself.
seen_before as (
    select run_id, fault_id, any_value(first_run_id) as first_run_id
    from (
        select
            run_id, fault_id,
            first(run_id) over (
                partition by seen.pid, seen.logged_at, stream_id, task_id order by started_at nulls first, run_id
            ) as first_run_id
        from (select run_id, fault_id, started_at, stream_id, task_id, unnest(sightings) as seen from launches)
        where seen.logged_at is not null
    )
    where first_run_id <> run_id
    group by all
),

-- A host log is named after its process.
host_logs as (
    select
        run_id, case_name,
        list(try_cast(regexp_extract(source, 'plog-(\d+)_[^/]*$', 1) as bigint)) as pids
    from files
    semi join (from launches where is_firmware_only) using (run_id)
    where regexp_matches(source, 'plog-\d+_[^/]*$')
    group by all
),

log_times as (
    select run_id, max(try_cast(value as timestamp)) as last_log_began_at
    from run_facts
    where name = 'first_log_time'
    group by all
),

judged as (
    select
        launches.* exclude (started_at, tz),
        case
            when seen_before.first_run_id is not null then 'already stored by run ' || seen_before.first_run_id
            when is_firmware_only and not list_contains(host_logs.pids, pid)
                then 'process ' || pid || ' is in the device''s log but has no host log in this run'
            -- The margin covers an unstated zone and a device's clock. Where no log is any later, it is the run's
            -- date that is in doubt. A console is written by the job itself, so it is never left over.
            when not list_contains(origins, 'console')
                and year(logged_at) > 2000
                and logged_at < least(timezone(coalesce(tz, 'UTC'), started_at), last_log_began_at) - interval 13 hours
                and started_at is not null and last_log_began_at is not null
                then 'logged on ' || logged_at::date || ', long before this run began'
        end as stale_reason,
        if(pid is null, concat_ws('|', file_id, writer), concat_ws('|', part, folder_case, pid)) as process
    from launches
    left join seen_before using (run_id, fault_id)
    left join host_logs on host_logs.run_id = launches.run_id and host_logs.case_name = launches.folder_case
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
