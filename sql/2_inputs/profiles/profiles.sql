-- One row per profile of torch_npu, `msprof` or `msprof op`.
--
-- profile: Its folder in the run. The name may hold a host, a pid and a time, so kdump never pairs profiles by it.
-- rank: The rank, from `profiler_info_<rank>.json` or else from the path. Null if neither has it.
-- launch_count: How many kernels and collectives were launched. Null if the profile has no table of launches.
-- total_us: The sum of their durations. It is not the elapsed time, because streams run at the same time.
-- communication_count: How many of the launches are collectives.
-- communication_us: The sum of the durations of the collectives.
-- step_count: How many steps were profiled. Null if the profile has no steps.
-- peak_allocated_bytes: The most device memory that the framework had allocated at one time. It needs
--   `profile_memory=True`.
-- peak_reserved_bytes: The most device memory that the framework had reserved at one time.
--
-- @stored per run
create view profiles as
with launched as (
    select
        run_id, job, case_name, part, profile, rank,
        count(*) as launch_count,
        sum(duration_us) as total_us,
        count(*) filter (is_communication) as communication_count,
        coalesce(sum(duration_us) filter (is_communication), 0) as communication_us,
        nullif(count(distinct step), 0) as step_count
    from kernel_times
    group by all
),
-- A file that names no rank has the rank of its profile.
held as (
    select run_id, job, case_name, part, profile, rank, max(peak_allocated_bytes) as peak_allocated_bytes,
        max(peak_reserved_bytes) as peak_reserved_bytes
    from (
        select * replace (
            coalesce(max(rank) filter (content = 'info') over (partition by run_id, part, profile), rank) as rank
        )
        from internal.stored_profile_files
    )
    where content = 'memory'
    group by all
)
select
    run_id, job, case_name, profile, rank,
    max(launch_count) as launch_count,
    max(total_us) as total_us,
    max(communication_count) as communication_count,
    max(communication_us) as communication_us,
    max(step_count) as step_count,
    max(peak_allocated_bytes) as peak_allocated_bytes,
    max(peak_reserved_bytes) as peak_reserved_bytes,
    part
from (from launched union all by name from held)
group by all;
