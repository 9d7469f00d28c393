-- Ranks that kept a group from being created.
create macro internal.suspects_by_arrival(fact_table, event_table) as table
with members as materialized (
    select launch_id, seat_id, has_log, wait, nic, is_group_root, it.key as group_key, it.rank as group_rank
    from (select *, unnest(groups) as it from query_table(fact_table))
    group by all
),

lists as materialized (
    select launch_id, group_key, event, list_distinct(flatten(list(distinct listed_ranks))) as ranks
    from query_table(event_table)
    where event in ('arrived', 'absent')
    group by launch_id, group_key, event
    -- The list of the absent is one line. That of arrivals is many, and may be cut.
    qualify row_number() over (partition by launch_id, group_key order by event) = 1
),

roll_call as materialized (
    select
        members.*,
        (listed.group_rank is not null) = (event = 'absent') as is_away,
        count(*) filter (is_away) over whole as away_count,
        count(*) over whole as member_count,
        any_value(nic) filter (is_group_root) over whole as root_nic
    from members
    join (select launch_id, group_key, event from lists) using (launch_id, group_key)
    left join (select launch_id, group_key, unnest(ranks) as group_rank from lists) as listed
        using (launch_id, group_key, group_rank)
    window whole as (partition by launch_id, group_key)
),

failing as materialized (
    select
        *,
        any_value(nic) filter (is_group_root) over whole as root_nic,
        count(*) over whole as member_count,
        count(wait) over whole as waiter_count
    from members
    semi join (select launch_id, wait.group_key from members where wait.stage = 'group') using (launch_id, group_key)
    window whole as (partition by launch_id, group_key)
)

select
    launch_id,
    'not_arrived' as rule,
    seat_id,
    'it never reached the root of a group that was being created' || case
        when nic <> root_nic then ', and it chose the network interface ' || nic || ' where the root chose ' || root_nic
        when has_log and wait is null then ', and it logged no wait of its own'
        else ''
    end as reason
from roll_call
where is_away and (2 * away_count <= member_count or not has_log or wait is null and away_count < member_count - 1)
union all
select launch_id, 'not_arrived', seat_id,
    'it is the root of a group that was being created, and no other rank reached it'
from roll_call
where not is_away and away_count = member_count - 1 and away_count > 1
    and (launch_id, group_key) in (select (launch_id, group_key) from failing where waiter_count = member_count)
union all
select launch_id, 'other_nic', seat_id, 'it chose the network interface ' || nic
    || ' where the root of its group chose ' || root_nic
from failing
where nic <> root_nic and wait is not null
qualify 2 * count(*) over (partition by launch_id, group_key) <= member_count
union all
select launch_id, 'group_root', seat_id,
    'it is the root of a group that no member could create, and no other member stands out'
from failing
where is_group_root and waiter_count = member_count;
