-- One row per rank of a launch that failed, with its first wait and its first error of its own. It takes tables of
-- `internal.rank_seats`, `rank_events`, `seated_processes`, `comm_failures` and `job_results`.
--
-- wait: Its first wait that timed out. The fullest record counts, since the runtime and PyTorch repeat HCCL's.
-- error: Its first failure that is no wait, unless that came after the waits had run out.
-- has_failed: A rank of its launch timed out or failed. Otherwise there are only hints, which a healthy job leaves too.
-- is_stalled: It was still reporting a wait that had not run out when the job ended.
create macro internal.rank_facts(seat_table, event_table, seated_table, failure_table, job_table) as table
with reports as materialized (
    select
        seat_id,
        failure.*,
        epoch(logged_at) - clock_s as at_s
    from query_table(failure_table) as failure
    join (select process_id, seat_id from query_table(seated_table)) using (process_id)
    join (select seat_id, clock_s from query_table(seat_table)) using (seat_id)
),

waits as materialized (
    select
        seat_id,
        arg_min(
            {
                event: event, stage: stage, group_key: group_key, collective: collective, op_index: op_index,
                element_count: element_count, data_type: data_type, timeout_s: timeout_s, at_s: at_s,
                source: source, line_no: line_no, text: message
            },
            (stage = 'unknown', event is null, is_console, coalesce(at_s, 0) // 60, op_index is null, at_s, source,
                line_no)
        ) as wait,
        arg_min({peer_id: peer_id, peer_text: peer_text}, (peer_id is null, at_s, line_no))
            filter (peer_text is not null) as peer,
        min(at_s) as waited_s
    from (
        from query_table(event_table) where stage is not null
        union all by name
        select seat_id, 'unknown' as stage, at_s, source, line_no, summary as message from reports where is_wait
    )
    group by seat_id
),

notes as (
    select
        seat_id,
        max(at_s) filter (event = 'stall') as stalled_s,
        bool_or(event = 'stopped') as is_stopped,
        bool_or(event = 'group_root' or event = 'group_wait' and text = 'server') as is_group_root,
        bool_or(event in ('mismatch', 'port_taken', 'copy_failed', 'verdict', 'probe')) as has_alarm,
        bool_or(event in ('heartbeat', 'stall')) as has_hint,
        mode(text) filter (event = 'tls') as tls,
        arg_min(text, (source, line_no)) filter (event = 'nic') as nic,
        max(timeout_s) filter (event = 'connect_limit') as connect_limit_s,
        max(timeout_s) filter (event = 'exec_limit') as exec_limit_s
    from query_table(event_table)
    group by seat_id
),

timed as materialized (
    select
        seats.*, wait, peer, waited_s, notes.* exclude (seat_id),
        min(waited_s) over launch as first_wait_s,
        coalesce(stalled_s > max(stalled_s) over launch - 900, false) as is_stalled
    from query_table(seat_table) as seats
    left join waits using (seat_id)
    left join notes using (seat_id)
    window launch as (partition by launch_id)
),

own_errors as (
    select seat_id, failure_id, kind, summary, at_s, source, line_no, kind in ('core_error', 'aicpu_error', 'hardware')
        as is_fatal
    from reports
    where not is_wait and not is_stale
    union all by name
    select seat_id, 'communication' as kind, message as summary, at_s, source, line_no, true as is_fatal
    from query_table(event_table)
    where event in ('port_taken', 'copy_failed')
),

errors as (
    select
        seat_id,
        arg_min(
            {failure_id: failure_id, kind: kind, text: summary, is_fatal: is_fatal, source: source, line_no: line_no},
            (wait is not null and not is_fatal, kind = 'other', failure_id is null, at_s, source, line_no)
        ) as error,
        bool_or(is_fatal) as has_fatal_error
    from own_errors
    join timed using (seat_id)
    -- Ranks that the launcher stops, and ranks that gave up waiting, fail in all sorts of ways.
    where not coalesce(at_s > first_wait_s + 1, false)
        and (wait is null or is_fatal or kind not in ('communication', 'hang', 'crash', 'other')
            and at_s < waited_s - 1)
    group by seat_id
),

report_lists as (
    select seat_id, list(failure_id order by failure_id) as failure_ids, bool_and(is_stale) as is_stale
        from reports group by seat_id
)

select
    timed.*,
    error,
    coalesce(has_fatal_error, false) as has_fatal_error,
    coalesce(failure_ids, []) as failure_ids,
    coalesce(
        'rank ' || rank,
        'rank ' || groups[1].rank || ' of group ' || groups[1].name,
        'process ' || pid,
        'a process'
    ) as name,
    bool_or(
        wait is not null or has_alarm or error.kind = 'communication'
            or error.kind <> 'other' and groups[1].name is not null and world_size > 1
    ) over launch is true as has_failed
from timed
left join (select run_id, job, outcome from query_table(job_table)) using (run_id, job)
left join errors using (seat_id)
left join report_lists using (seat_id)
window launch as (partition by launch_id)
qualify (has_failed or bool_or(has_hint and outcome is distinct from 'passed') over launch)
    and bool_or(len(groups) > 0) over launch
    and not coalesce(bool_and(is_stale) over launch, false);
