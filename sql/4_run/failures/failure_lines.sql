-- One row per line that tells of a failure, as wordings see it. A lane is the output of one process in one test, and
-- `place` counts all its lines. `marker` says what the line opens: a Python `traceback`, a `chain` to the next one, a
-- failed `call`, a `message` of CANN, or a `crash`.
create view internal.failure_lines as
with bodies as (
    select
        *,
        internal.line_body(message) as body,
        -- A launcher puts the rank before the first line of an error only.
        writer = '' and regexp_matches(body,
            '^(?:\s|\[E(?:RROR|rror)\].*(?:\(PID|: )|\[PID|E[A-Z0-9]\d{4}|terminate called)')
            as continues
    from internal.failure_sources
),

owned as (
    select
        * exclude (writer),
        coalesce(
            last(if(continues, null, if(contains(writer, 'pid='), '', writer)) ignore nulls)
                over in_file,
            ''
        ) as last_writer,
        if(origin = 'console' and continues, last_writer, coalesce(writer, '')) as writer
    from bodies
    window in_file as (partition by file_id, origin order by line_no, line_pos)
),

placed as (
    select
        *,
        hash(file_id, origin, writer, pid, case_name, test_id) as lane,
        row_number() over (partition by lane order by line_no, line_pos) as place,
        count(*) over (partition by lane) - place as lines_after
    from owned
),

worded as (
    select
        *,
        internal.plain_message(body) as text,
        internal.is_teams_wording(text) as is_teams,
        -- A logger's lower levels tell of no failure, unless a harness passes another program's output on through them.
        regexp_matches(body, '^(?:\S+ ){0,3}\[?(?:INFO|DEBUG)\b') as is_chatter,
        bool_or(
            is_chatter and regexp_matches(body,
                'Traceback \(most|\[FUNC:|[\[(]PID|core dumped|Fatal Python|CANN failure')
        ) over (partition by lane) as is_relayed
    from placed
    where not internal.is_teams_harmless(body)
),

marked as (
    select
        *,
        case
            when regexp_matches(text, '^(?:During handling of the above|The above exception was the direct)')
                then 'chain'
            when contains(text, 'Traceback (most recent call last)') then 'traceback'
            when regexp_matches(
                text,
                'Segmentation fault|Segfault|SIG(?:SEGV|ABRT)|Fatal Python error|terminate called|^what\(\)|GGML_ASSERT'
                    || '|\d (?:Aborted|Killed|Bus error|Illegal instruction)|\(exitcode'
            ) then 'crash'
            when is_teams or regexp_matches(
                text,
                '(?:NPU|HCCL|OPS) function error|NPU warning, error code|call aclnn\w+ failed|\bacl\w+\(.*\) failed'
                    || '|CANN(?:GRAPH)? failure|CANN error:|Watchdog caught|Error: NPU out of memory|^Exception ignored'
            ) then if(starts_with(text, 'Exception ignored'), 'ignored', 'call')
            when regexp_matches(text, '\bE[A-Z0-9]\d{4}: ') then 'message'
        end as marker
    from worded
    where is_teams or not internal.is_harmless(body) and (not is_chatter or is_relayed)
)

select
    run_id, job, case_name, folder_case, part, source, file_id, line_no, lines_after, origin, writer, lane, place,
    marker, text,
    coalesce(try_cast(regexp_extract(body, '[\[(]PID ?: ?(\d{1,10})', 1) as bigint), pid) as pid,
    coalesce(
        logged_at, try_strptime(regexp_extract(body, '\d{4}-\d\d-\d\d-\d\d:\d\d:\d\d'), '%Y-%m-%d-%H:%M:%S')
    ) as logged_at
from marked
where marker is not null or origin <> 'console' or internal.is_telling(text) or len(internal.codes_in(text)) > 0;
