-- One row per process of a multi-rank launch, with its global rank where that can be proven. It takes tables of
-- `internal.comm_lines` and `internal.comm_groups`.
create macro internal.comm_processes(line_table, group_table) as table
with described as (
    select
        process_id,
        any_value(run_id) as run_id,
        min(job) as job,
        arg_min(case_name, (is_console, source)) as case_name,
        arg_min(folder, (is_console, source)) as folder,
        arg_min(host, (is_console, source)) as host,
        arg_min(node, (is_console, source)) as node,
        any_value(pid) as pid,
        max(global_rank) as stated_rank,
        mode(group_rank) filter (event in ('link_wait', 'link_failed')) as rank_in_errors,
        arg_min(server, (event <> 'member', source, line_no)) filter (event in ('member', 'nic')) as server,
        mode(device_id) as device_id,
        mode(physical_id) filter (event in ('member', 'address')) as physical_id,
        min(logged_at) as first_at,
        max(sound_at) as sound_at,
        list(distinct file_id) as file_ids,
        arg_min({source: source, line_no: line_no}, (event <> 'member', is_console, source, line_no)) as place,
        -- A few lines that strayed into another process's log are no log of its own.
        bool_or(
            if(is_console, event <> 'stopped', internal.agrees(internal.pid_of_log(source), pid) or event = 'member')
        ) as has_log,
        bool_or(event in ('connect_limit', 'exec_limit', 'nic', 'address', 'group_root')) as has_started_hccl,
        bool_or(event like '%\_wait' escape '\' or event in ('watchdog', 'link_failed', 'cqe')) as has_waited
    from query_table(line_table)
    group by process_id
),

processes as materialized (
    select
        * replace (coalesce(server, mode(server) over (partition by run_id, folder)) as server),
        coalesce(server, mode(server) over (partition by run_id, folder), folder) as machine
    from described
    where has_log
),

-- No line says which group is the world. The largest is taken, unless the ranks that it gives cannot be global.
widest as (
    select launch_id, process_id, pid, group_id, group_rank, group_size
    from query_table(group_table)
    qualify rank() over (partition by launch_id order by group_name <> 'hccl_world_group',
        group_size desc nulls last) = 1
),

members as materialized (
    select
        processes.*,
        launch_id,
        group_rank,
        group_size,
        is_ambiguous or count(distinct pid) over (partition by launch_id, group_rank) > 1 and group_rank is not null
            or count(distinct machine) filter (server is not null) over (partition by launch_id, group_rank) > 1
                and group_rank is not null
            or stated_rank <> group_rank or stated_rank >= max(group_size) over (partition by launch_id)
            as contradicts
    from processes
    join (select distinct process_id, launch_id from query_table(group_table)) using (process_id)
    left join (
        select process_id, min(group_rank) as group_rank, max(group_size) as group_size,
            min(group_rank) <> max(group_rank) as is_ambiguous
        from widest
        group by process_id
    ) using (process_id)
),

launches as materialized (
    select
        * exclude (is_contradicted, first_device),
        -- Groups of one size that start together on other devices are parts of a job that has no world group.
        not is_contradicted and count(distinct first_device) over (
            partition by run_id, job, case_name, world_size
            order by epoch(first_at) range between 120 preceding and 120 following
        ) <= 1 as has_world
    from (
        select
            launch_id,
            any_value(run_id) as run_id,
            min(job) as job,
            min(case_name) as case_name,
                list(distinct folder) as folders,
            min(first_at) as first_at,
            max(group_size) as world_size,
            min(machine || '/' || (coalesce(physical_id, device_id) - group_rank)) as first_device,
            coalesce(bool_or(contradicts), false) or count(distinct (machine, pid)) > max(group_size) as is_contradicted
        from members
        group by launch_id
    )
),

-- A process that names no group: one that only a console shows, or that ended before it joined one.
strangers as (
    select
        processes.*,
        launches.launch_id,
        coalesce(stated_rank, if(has_world, rank_in_errors, null)) as rank,
        if(has_world, world_size, null) as world_size
    from processes
    anti join members using (process_id)
    left join launches
        on launches.run_id = processes.run_id and launches.job = processes.job
        and (folder in folders or stated_rank is not null or rank_in_errors is not null)
        and (folder in folders or launches.case_name in ('', processes.case_name) or processes.case_name = '')
        and not coalesce(has_world and stated_rank >= world_size, false)
    where stated_rank is not null or has_started_hccl or has_waited
    qualify row_number() over (
        partition by process_id
        order by folder in folders desc, internal.seconds_apart(processes.first_at, launches.first_at), launch_id desc
    ) = 1
),

placed as (
    select
        members.* exclude (group_rank, group_size, contradicts),
        coalesce(stated_rank, if(has_world, group_rank, null)) as rank,
        if(has_world, world_size, null) as world_size,
        true as has_group
    from members
    join (select launch_id, has_world, world_size from launches) using (launch_id)
    union all by name
    select *, false as has_group from strangers
)

-- A stranger whose rank another process holds is of another launch, of which only consoles tell.
select
    * exclude (stated_rank, rank_in_errors, is_foreign) replace (
        if(is_foreign, concat_ws('|', run_id, job, case_name), launch_id) as launch_id,
        if(is_foreign, null, world_size) as world_size
    )
from (
    select
        *,
        launch_id is null or coalesce(
            not has_group and rank is not null
                and pid <> min(pid) filter (has_group) over (partition by launch_id, rank), false
        ) as is_foreign
    from placed
);
