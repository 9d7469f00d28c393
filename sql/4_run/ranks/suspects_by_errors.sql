-- Ranks that an error points at: their own, a broken link, or HCCL's heartbeat. Like the other `suspects_by`, it takes
-- tables of `internal.rank_facts` and `rank_events`. A suspect with no `seat_id` could not be placed.
create macro internal.suspects_by_errors(fact_table, event_table) as table
with failed as materialized (
    select
        *,
        case
            when wait is not null and not has_fatal_error then 'error_then_wait'
            when error.kind in ('other', 'communication', 'hang') and not has_fatal_error then 'plain_error'
            else 'own_error'
        end as rule
    from (
        select *, count(*) filter (has_log) over launch as log_count, bool_and(has_log) over launch as is_whole
        from query_table(fact_table)
        window launch as (partition by launch_id)
    )
    -- A rank that went on to wait may have waited for one whose log is missing.
    where error is not null and (is_whole or rule <> 'error_then_wait')
),

links as materialized (
    select distinct launch_id, list_sort([seat_id, coalesce(peer_id, peer_ip, peer_text, event_no::varchar)]) as ends
    from query_table(event_table)
    where event = 'cqe'
),

link_ends as (
    select
        launch_id,
        end_id,
        count(*) as own_count,
        any_value(link_count) as link_count,
        max(count(*)) over (partition by launch_id) as most_count
    from (select launch_id, unnest(ends) as end_id, count(*) over (partition by launch_id) as link_count from links)
    group by launch_id, end_id
),

suspicions as materialized (
    select events.launch_id, peer_id, any_value(peer_text) as peer_text, text,
        count(distinct coalesce(informer_id, events.seat_id)) as votes
    from query_table(event_table) as events
    left join (select seat_id as peer_id, waited_s from query_table(fact_table)) using (peer_id)
    -- A rank that gave up waiting and ended is reported as lost half a minute later.
    where event in ('verdict', 'heartbeat') and not coalesce(text = 'lost' and waited_s < at_s - 20, false)
    group by events.launch_id, peer_id, if(peer_id is null, peer_text, null), text
)

select launch_id, rule, seat_id, 'it failed first, with an error of its own' as reason
from failed
qualify count(*) over (partition by launch_id, rule) < log_count
    and internal.are_few(count(wait) over (partition by launch_id, rule),
        log_count - count(wait) over (partition by launch_id, rule))
union all
select
    link_ends.launch_id,
    'broken_link',
    seat_id,
    if(
        own_count > 1 and own_count = link_count,
        own_count || ' links that ran out of RoCE retries all lead to '
            || if(seat_id is null, 'the device at ' || end_id, 'its device'),
        'it is an end of a link that ran out of RoCE retries; the other end or the network may be at fault instead'
    )
from link_ends
left join query_table(fact_table) as facts on seat_id = end_id
where if(most_count > 1 and most_count = link_count, own_count = link_count, has_log)
union all
select
    launch_id,
    if(peer_id is null, 'unplaced_verdict', 'verdict'),
    peer_id,
    'HCCL''s heartbeat reports ' || if(peer_id is null, peer_text, 'it')
        || case text when 'stuck' then ' as stuck' when 'lost' then ' as lost' else ' for a network error' end
from (
    from suspicions
    qualify rank() over (
        partition by launch_id, peer_id is null order by list_position(['cqe', 'stuck', 'lost'], text), votes desc
    ) = 1
)
join (select launch_id, count(*) as rank_count, bool_and(has_log) as is_whole
    from query_table(fact_table) group by all) using (launch_id)
where peer_id is not null or not is_whole
qualify count(*) over (partition by launch_id, peer_id is null) <= greatest(2, rank_count // 2);
