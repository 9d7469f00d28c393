-- The rows of `ranks`, with the failures that each rank wrote.
--
-- @stored per run
-- @needs internal.troubled_runs
create view internal.rank_states as
with lines as materialized (from internal.comm_lines),

groups as materialized (from internal.comm_groups('lines')),

processes as materialized (from internal.comm_processes('lines', 'groups')),

reported as (from internal.failure_reports),

rank_failures as materialized (from internal.comm_failures('reported', 'processes')),

seated as materialized (from internal.seated_processes('lines', 'processes', 'rank_failures')),

seats as materialized (from internal.rank_seats('seated', 'groups')),

events as materialized (from internal.rank_events('lines', 'seated', 'seats')),

job_ends as (from internal.job_results),

facts as materialized (from internal.rank_facts('seats', 'events', 'seated', 'rank_failures', 'job_ends')),

found as materialized (
    from internal.suspects_by_errors('facts', 'events')
    union all from internal.suspects_by_wait_chains('facts', 'events')
    union all from internal.suspects_by_arrival('facts', 'events')
    union all from internal.suspects_by_difference('facts', 'events')
),

-- Of several silent ranks, those that the others wait for.
narrowed as (
    select *, bool_or(rule = 'awaited') over (partition by launch_id, seat_id) as is_awaited
    from found
),

suspects as materialized (
    select launch_id, seat_id, rule, confidence, min(reason) as reason
    from (
        from narrowed
        join internal.rank_rules using (rule)
        qualify rank() over (partition by launch_id order by precedence, rule = 'silent' and not is_awaited) = 1
    )
    group by all
),

judged as materialized (
    select
        facts.*,
        suspects.rule,
        suspects.confidence,
        suspects.reason as suspicion,
        count(*) filter (has_log) over launch as log_count,
        case
            when not has_log then 'missing'
            when suspects.rule is not null and log_count > 1 then 'root'
            when wait is not null or is_stalled then 'waiting'
            else 'other'
        end as state,
        -- A host that the whole job states is no server's own.
        if(min(machine) filter (server is not null) over launch <> max(machine) filter (server is not null) over launch
            and min(host) over launch = max(host) over launch, null, host) as own_host
    from facts
    left join suspects using (launch_id, seat_id)
    window launch as (partition by launch_id)
),

launches as (
    select
        launch_id,
        coalesce(mode(case_name order by case_name) filter (state = 'root'), min(case_name), '') as case_name,
        if(min(case_name) = max(case_name), min(case_name), '') as shared_case,
        min(machine || '/' || coalesce(physical_id, device_id, 0)) as first_device,
        max(waited_s) as ended_s,
        internal.rank_verdict(
            list(
                {
                    name: name, rank: rank, host: coalesce(own_host, server, nullif(node, '')), reason: suspicion,
                    error: error.text, is_likely: confidence = 'likely'
                }
                order by rank, name
            ) filter (state = 'root'),
            coalesce(
                arg_min(name || ' has no log, and ' || suspicion, rank) filter (state = 'missing' and rule is not null),
                (select min(reason) from suspects where seat_id is null and suspects.launch_id = judged.launch_id)
            ),
            list(rank order by rank) filter (state = 'missing'),
            list(rank order by rank) filter (state = 'other' and rank is not null and error is null),
            count(*) filter (state = 'waiting'),
            any_value(log_count)
        ) as verdict
    from judged
    group by launch_id
    having bool_or(has_failed or rule is not null)
),

-- A launcher that starts a job again leaves the logs of every attempt, and the last one counts.
last_launches as (
    select distinct launches.*
    from launches
    join (select distinct launch_id, run_id, job from judged) using (launch_id)
    qualify rank() over (
        partition by run_id, job, shared_case, coalesce(first_device, launch_id) order by ended_s desc nulls last,
        launch_id desc
    ) = 1
)

select
    judged.run_id,
    judged.job,
    last_launches.case_name,
    left(md5(judged.launch_id), 12) as launch_id,
    judged.rank,
    judged.pid,
    coalesce(judged.own_host, judged.server, nullif(judged.node, '')) as host,
    judged.server,
    judged.device_id,
    judged.physical_id,
    judged.name,
    judged.state,
    judged.rule,
    if(judged.state = 'root', judged.confidence, null) as confidence,
    case
        when judged.state = 'root' then judged.suspicion
        when judged.state = 'missing' then concat_ws(', and ', 'it has no log', judged.suspicion)
        when judged.wait is not null then internal.wait_text(judged.wait, coalesce(peer.name, judged.peer.peer_text))
        when judged.is_stalled then 'it kept reporting a wait that had not run out'
        when judged.error is not null then 'it logged an error, and no wait'
        else 'it logged no wait'
    end as reason,
    verdict,
    judged.error.kind as error_kind,
    judged.error.text as first_error,
    judged.error.failure_id as failure_id,
    judged.wait.collective as collective,
    judged.wait.stage as stage,
    peer.rank as waits_for,
    coalesce(judged.error.source, judged.wait.source, judged.place.source) as source,
    coalesce(judged.error.line_no, judged.wait.line_no, judged.place.line_no) as line_no,
    judged.failure_ids
from judged
join last_launches using (launch_id)
left join (select seat_id, name, rank from facts) as peer on peer.seat_id = judged.peer.peer_id;
