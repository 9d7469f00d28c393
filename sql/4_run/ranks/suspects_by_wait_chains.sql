-- Ranks found by following who waits for whom: the end of a chain, or the members of a cycle.
create macro internal.suspects_by_wait_chains(fact_table, event_table) as table
with steps as materialized (
    -- Of several peers, a silent one is the way on, else one that has no log.
    select
        events.launch_id,
        events.seat_id,
        event <> 'notify_wait' as is_exact,
        min(at_s) as at_s,
        arg_min(
            coalesce(peer_id, '?' || peer_text),
            (case when not peer.has_log or peer_id is null then 1 when peer.wait is null then 0 else 2 end, peer_id,
                peer_text)
        ) as next_id
    from query_table(event_table) as events
    left join query_table(fact_table) as peer on peer.seat_id = peer_id
    where stage in ('link', 'task') and peer_text is not null and peer_id is distinct from events.seat_id
    group by all
),

-- Each round doubles the distance, so twenty cross a chain of a million ranks. What is left on a cycle stays on it.
chains as materialized (
    with recursive jumps as (
        select launch_id, is_exact, seat_id, next_id, 1::bigint as distance, count(*) over (partition by launch_id)
            as step_count
        from steps
        union all
        select jump.launch_id, jump.is_exact, jump.seat_id, coalesce(further.next_id, jump.next_id), 2 * jump.distance,
            jump.step_count
        from jumps as jump
        left join jumps as further on further.seat_id = jump.next_id and further.is_exact = jump.is_exact
        where jump.distance <= jump.step_count
    )
    select jumps.launch_id, jumps.is_exact, jumps.next_id as end_id, min(own.at_s) as at_s, count(*) as waiter_count
    from jumps
    join steps as own using (seat_id, is_exact)
    where distance > step_count
    group by all
),

ends as materialized (
    select
        chains.*,
        facts.seat_id,
        facts.machine,
        case
            when (end_id, is_exact) in (select (seat_id, is_exact) from steps) then 'cycle'
            when not coalesce(has_log, false) then 'absent'
            when wait is null then 'silent'
            when end_id in (select seat_id from query_table(event_table) where peer_rank = -1) then 'local'
        end as ending,
        'a chain of ' || internal.counted(waiter_count, 'waiting rank') || ' ends at '
            || if(facts.seat_id is null, end_id[2:], 'it') as chain
    from chains
    left join query_table(fact_table) as facts on facts.seat_id = end_id
),

quiet_machines as (
    select launch_id, machine from query_table(fact_table) where has_log group by all having count(wait) = 0
),

sizes as (select launch_id, count(*) filter (has_log) as log_count from query_table(fact_table) group by all)

-- A link has one peer, so its chain can be trusted. It counts from the earliest wait.
select launch_id, 'end_of_chain' as rule, seat_id, chain || ', and it logged no wait of its own' as reason
from ends
where is_exact and ending = 'silent'
window earliest as (partition by launch_id order by at_s, waiter_count desc, seat_id)
qualify row_number() over earliest = 1
    or machine = first_value(machine) over earliest
        and (launch_id, machine) in (select (launch_id, machine) from quiet_machines)
union all
-- The peer of a task is only a neighbour in the algorithm.
select launch_id, 'awaited', seat_id, chain || ', and it logged no wait of its own'
from ends
where not is_exact and ending = 'silent'
union all
select launch_id, if(is_exact, 'link_to_absent', 'task_to_absent'), seat_id, chain
from ends
where ending = 'absent'
union all
select launch_id, 'waits_on_itself', seat_id, chain || ', and it waits for another of its own streams'
from ends
where ending = 'local'
qualify count(*) over (partition by launch_id) = 1
union all
select launch_id, 'link_cycle', seat_id, 'it is one of ' || count(*) over launch
    || ' ranks that wait for each other to set up a link'
from ends
join sizes using (launch_id)
where is_exact and ending = 'cycle' and seat_id in (select seat_id from query_table(event_table) where stage = 'link')
window launch as (partition by launch_id)
qualify count(*) over launch <= greatest(2, log_count - 1)
union all
select distinct launch_id, 'probe', unnest([informer_id, peer_id]),
    'it is an end of the link that HCCL''s own probe found broken'
from query_table(event_table)
where event = 'probe' and informer_id is not null and peer_id is not null;
