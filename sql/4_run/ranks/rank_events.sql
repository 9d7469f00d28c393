-- The lines of each rank, with the group that they concern and the rank that they point at. It takes tables of
-- `internal.comm_lines`, `seated_processes` and `rank_seats`.
--
-- stage: For a wait: `group`, `link`, `task`, or `unknown` where the line only tells that the rank waited.
-- at_s: The time on a clock that all servers share, as far as one can be had.
-- peer_id: The peer's `seat_id`; null if the line names none, or one that cannot be placed.
-- peer_text: The peer as the line names it.
create macro internal.rank_events(line_table, seated_table, seat_table) as table
with own as materialized (
    select
        seat_id, seats.launch_id, machine, groups,
        lines.* exclude (run_id, job, case_name, part, folder, node, host, pid, device_id),
        row_number() over () as event_no,
        case
            when event = 'group_wait' then 'group'
            when event in ('link_wait', 'link_failed') then 'link'
            when event in ('notify_wait', 'aicpu_wait') then 'task'
            when event in ('device_wait', 'watchdog', 'peer_gone', 'cqe') then 'unknown'
        end as stage,
        -- While a group is being created, a rank that is late looks just like a clock that is ahead.
        epoch(logged_at) - if(bool_or(event = 'group_wait') over (partition by seats.launch_id), 0, clock_s) as at_s
    from query_table(line_table) as lines
    join (select process_id, seat_id from query_table(seated_table)) using (process_id)
    join query_table(seat_table) as seats using (seat_id)
),

-- A line that names no group is of one where the writer has that rank. A group that was being created is the last.
grouped as materialized (
    select
        * exclude (fitting),
        if(len(list_distinct([it.key for it in fitting])) = 1, fitting[1].key, null) as group_key
    from (
        select
            * exclude (groups),
            case
                when group_name in [it.name for it in groups] then [it for it in groups if it.name = group_name]
                when event in ('group_wait', 'arrived', 'absent')
                    then [coalesce([it for it in groups if it.name is not null][-1], groups[1])]
                else [it for it in groups if internal.agrees(it.rank, group_rank)
                    and not coalesce(peer_rank >= it.size, false)]
            end as fitting
        from own
    )
),

-- Ranks mostly follow the devices of a server, which places a rank that has no log.
layouts as (
    select launch_id, machine, any_value(rank - physical_id) as first_rank
    from query_table(seat_table)
    where rank is not null and physical_id is not null
    group by all
    having min(rank - physical_id) = max(rank - physical_id) and count(*) > 1
),

aliases as (
    select launch_id, alias, any_value(seat_id) as seat_id
    from (
        select launch_id, seat_id, unnest([it.key || ' rank ' || it.rank for it in groups]) as alias
            from query_table(seat_table)
        union all
        select launch_id, seat_id, machine || '/' || coalesce(physical_id, device_id) from query_table(seat_table)
        union all
        select launch_id, seat_id, machine || ' at ' || device_ip from own
        union all
        select launch_id, seat_id, device_ip from own where event in ('member', 'cqe') or text = 'Nic'
        union all
        select launch_id, seat_id, layouts.machine || '/' || (rank - first_rank)
        from (select launch_id, seat_id, rank from query_table(seat_table) where not has_log)
        join layouts using (launch_id)
        where rank - first_rank between 0 and 15
    )
    where alias is not null
    group by all
    having min(seat_id) = max(seat_id)
),

named as (
    select event_no, is_peer, arg_min(aliases.seat_id, way) as seat_id
    from (
        select
            event_no,
            launch_id,
            unnest([
                coalesce(peer_server, machine) || '/' || peer_physical_id,
                machine || ' at ' || peer_ip,
                peer_ip,
                group_key || ' rank ' || peer_rank,
                server || '/' || physical_id
            ]) as alias,
            unnest(range(5)) as way,
            way < 4 as is_peer
        from grouped
        where coalesce(peer_physical_id, peer_rank) >= 0 or peer_ip is not null
    )
    join aliases using (launch_id, alias)
    group by event_no, is_peer
)

select
    grouped.*,
    peer.seat_id as peer_id,
    if(event in ('probe', 'heartbeat'), informer.seat_id, grouped.seat_id) as informer_id,
    coalesce(
        'device ' || peer_physical_id || ' of ' || coalesce('server ' || peer_server, 'its server'),
        'rank ' || nullif(peer_rank, -1) || ' of ' || coalesce('group ' || group_name, 'its group')
            || coalesce(', at ' || peer_ip, ''),
        'the device at ' || peer_ip
    ) as peer_text
from grouped
left join (from named where is_peer) as peer using (event_no)
left join (from named where not is_peer) as informer using (event_no);
