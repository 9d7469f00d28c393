-- Ranks that differ from the rest: silent, late, behind, or with another operator or setting.
create macro internal.suspects_by_difference(fact_table, event_table) as table
with members as materialized (
    select distinct launch_id, seat_id, machine, has_log, wait, is_stalled, is_stopped,
        unnest([it.key for it in groups] || ['any']) as group_key
    from query_table(fact_table)
),

-- A rank that is in no group with a wait had nothing to wait for.
concerned as (
    select distinct launch_id, seat_id, machine, wait is not null as has_waited, is_stalled, is_stopped
    from members
    semi join (
        select launch_id, coalesce(wait.group_key, 'any') as group_key from query_table(fact_table)
            where wait is not null or is_stalled
    ) using (launch_id, group_key)
    where has_log
),

silent as (
    select
        *,
        count(*) filter (is_silent) over launch as silent_count,
        count(*) filter (not is_silent) over launch as other_count,
        bool_or(has_waited) over launch as has_timed_out,
        bool_or(is_stopped and is_silent) over launch as was_cut_short,
        min(machine) filter (is_silent) over launch = max(machine) filter (is_silent) over launch
            and bool_and(is_silent) over (partition by launch_id, machine) as is_whole_server
    from (
        -- A stalled rank is waiting too, unless only such ranks are left.
        select *, not has_waited and (not is_stalled or bool_and(has_waited or is_stalled) over launch
            and bool_or(has_waited) over launch) as is_silent
        from concerned
        window launch as (partition by launch_id)
    )
    window launch as (partition by launch_id)
),

-- Groups in which every rank that has a log timed out.
waiters as materialized (
    select
        members.launch_id, seat_id, members.machine, group_key, members.wait,
        count(*) filter (not members.has_log) over whole as absent_count,
        count(*) filter (members.has_log) over whole as log_count,
        coalesce(
            nullif(max(if(members.wait.stage in ('group', 'link'), connect_limit_s, exec_limit_s)) over whole, 0),
            max(members.wait.timeout_s) over whole,
            if(members.wait.stage in ('group', 'link'), 120, 1836)
        ) as limit_s
    from members
    join (select seat_id, connect_limit_s, exec_limit_s from query_table(fact_table)) using (seat_id)
    where group_key <> 'any'
    window whole as (partition by members.launch_id, group_key)
    qualify members.has_log and bool_and(coalesce(members.wait.group_key = group_key, false)) filter (members.has_log)
        over whole
),

late as (
    select
        *,
        wait.at_s - min(wait.at_s) over (partition by launch_id, group_key, wait.stage) as delay_s,
        delay_s > limit_s as is_late
    from waiters
),

-- A sender and its receiver differ by nature, and so do the counts of the operators that take one per rank.
operators as materialized (
    from waiters where not regexp_matches(coalesce(wait.collective, ''), '(?i)send|recv|receive')
),

traits as (
    select
        launch_id, seat_id, group_key || wait.event as peers, 'odd_operator' as rule, absent_count,
        unnest(['operator', 'element count', 'data type']) as trait,
        unnest([
            wait.collective,
            if(regexp_matches(wait.collective, '(?i)alltoall|vc?$'), null, wait.element_count::varchar),
            wait.data_type
        ]) as value
    from operators
    where wait.op_index is null or (launch_id, group_key) in (
        select (launch_id, group_key) from operators group by all having min(wait.op_index) = max(wait.op_index)
    )
    union all
    select launch_id, seat_id, '', 'other_tls', 0, 'TLS switch', tls
    from query_table(fact_table)
    qualify bool_or(wait.stage = 'link') over (partition by launch_id)
    union all
    select launch_id, seat_id, '', 'mismatch', 0, 'argument of a collective operator',
        arg_min(text, (is_console, line_no))
    from query_table(event_table)
    where event = 'mismatch'
    group by all
),

counted_traits as (
    select *, arg_max(value, (holder_count, value)) over peers as usual, max(holder_count) over peers as usual_count,
        count(*) over peers as total
    from (select *, count(*) over (partition by launch_id, peers, rule, trait, value) as holder_count from traits
        where value is not null)
    window peers as (partition by launch_id, peers, rule, trait)
)

select
    launch_id,
    if(has_timed_out, 'silent', 'not_stalled') as rule,
    seat_id,
    if(has_timed_out, 'its log shows no wait, while ', 'it stopped reporting a wait or never did, while ')
        || internal.counted(other_count, 'other rank') || ' waited' as reason
from silent
-- A launcher stops the job at the first timeout, and that silences ranks that were only waiting.
where is_silent and (internal.are_few(silent_count, other_count) and (silent_count = 1 or not was_cut_short)
    or is_whole_server and other_count > 0)
union all
select
    launch_id,
    'late',
    seat_id,
    'it came late: it timed out ' || round(delay_s)::bigint || ' s after the first rank, and the limit is ' || limit_s
        || ' s'
from late
window whole as (partition by launch_id, group_key)
qualify is_late
    and 2 * count(*) filter (is_late) over whole <= log_count
    -- A whole server that is late while the group is created may only have another clock.
    and (wait.stage <> 'group' or count(*) filter (is_late) over whole = 1
        or not bool_and(is_late) over (partition by launch_id, group_key, machine))
union all
select
    launch_id,
    'behind',
    seat_id,
    'it is behind: it waits in operator ' || wait.op_index || ' of its group, and others have reached '
        || max(wait.op_index) over peers
from (select *, wait.op_index = min(wait.op_index) over (partition by launch_id, group_key, wait.event) as is_last
    from operators)
window peers as (partition by launch_id, group_key, wait.event)
qualify is_last and if(
    absent_count = 0,
    count(*) filter (is_last) over peers <= count(*) filter (not is_last) over peers,
    count(*) filter (is_last) over peers = 1 and count(*) filter (not is_last) over peers > 1
)
union all
select launch_id, rule, seat_id, 'its ' || trait || ' is ' || value || ', where ' || usual_count || ' others have '
    || usual
from counted_traits
where holder_count < usual_count and 2 * usual_count > total
union all
select launch_id, rule, seat_id, 'it is one of two ranks that disagree on an ' || trait || ', and its value is '
    || value
from counted_traits
where rule = 'mismatch' and total = 2 and holder_count = 1;
