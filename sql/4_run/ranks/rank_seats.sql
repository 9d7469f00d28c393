-- One row per rank of a launch, with or without a log, from tables of `internal.seated_processes` and `comm_groups`.
--
-- clock_s: How far its server's clock is ahead of the others, judged by when the ranks joined their first group.
-- groups: Its groups and its rank in each. The group `world` has every rank whose global number is known.
create macro internal.rank_seats(seated_table, group_table) as table
with logged as materialized (
    select
        seat_id,
        launch_id,
        any_value(run_id) as run_id,
        any_value(rank) as rank,
        max(world_size) as world_size,
        unnest(arg_max(
            {
                job: job, case_name: case_name, pid: pid, host: host, node: node, server: server, machine: machine,
                device_id: device_id, physical_id: physical_id, place: place
            },
            (has_group, server is not null, process_id)
        )),
        true as has_log
    from query_table(seated_table)
    group by seat_id, launch_id
),

launches as (
    select
        launch_id,
        any_value(run_id) as run_id,
        min(job) as job,
        max(world_size) as proven_size,
        greatest(max(world_size), max(rank) + 1) as world_size,
        count(rank) = count(*) as is_all_ranked
    from logged
    group by launch_id
),

absent as (
    select *, launch_id || '|' || rank as seat_id, false as has_log
    from (select launch_id, run_id, job, unnest(range(world_size)) as rank from launches where is_all_ranked
        or proven_size > 0)
    anti join logged using (launch_id, rank)
),

memberships as materialized (
    select
        seat_id,
        seated.launch_id,
        machine,
        if(group_size = world_size and bool_and(group_rank = rank) over (partition by group_id), 'world',
            group_id) as group_key,
        group_name,
        group_rank,
        group_size,
        joined_at
    from query_table(group_table)
    join query_table(seated_table) as seated using (process_id)
),

group_lists as (
    select
        seat_id,
        list({key: group_key, name: group_name, rank: group_rank, size: group_size} order by joined_at, group_name)
            as groups
    from memberships
    group by seat_id
),

clocks as (
    select launch_id, machine, started_s - quantile_disc(started_s, 0.5) over (partition by launch_id) as clock_s
    from (
        select launch_id, machine, median(started_s) as started_s
        from (select launch_id, machine, min(epoch(joined_at)) as started_s from memberships group by launch_id,
            machine, seat_id)
        group by all
    )
)

select
    seats.* exclude (world_size),
    launches.world_size,
    if(abs(clock_s) > 30, clock_s, 0) as clock_s,
    coalesce(groups, []) || if(
        rank is null or 'world' in [it.key for it in coalesce(groups, [])],
        [],
        [{key: 'world', name: null, rank: rank, size: launches.world_size}]
    ) as groups
from (from logged union all by name from absent) as seats
join launches using (launch_id)
left join group_lists using (seat_id)
left join clocks using (launch_id, machine);
