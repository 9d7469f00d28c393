-- One row per report that tells of a failure, with what its wording or else its codes make of it. `strength` is
-- `specific` where its words decided, `code` where only a code did, and else the wording's role, or `wrapper`.
create view internal.worded_reports as
with reports as materialized (
    select *, internal.wording_in(text) as found, list_distinct(internal.codes_in(text)) as code_list
    from internal.error_reports
),

meanings as (
    select seen.code, arg_min({kind: kind, meaning: meaning, is_wait: is_wait}, entry_no) as entry
    from (select distinct unnest(code_list) as code from reports) as seen
    join internal.known_codes as known on seen.code like known.code
    group by all
),

-- A result says more than a message id. A rejected argument often only follows from the trouble beside it.
coded as (
    select
        lane, report_no,
        list(
            {code: code, kind: coalesce(entry.kind, 'other'), meaning: entry.meaning, is_wait: entry.is_wait}
            order by entry.kind = 'invalid_argument', code like 'ERR%', code like '0x%', code like 'E%', place, code
        ) as codes,
        [it for it in codes if it.kind not in ('other', 'wrapper')][1] as telling_code
    from (select lane, report_no, unnest(code_list) as code, instr(text, code) as place from reports)
    left join meanings using (code)
    group by lane, report_no
),

judged as (
    select
        reports.* exclude (code_list),
        wordings.* exclude (wording_no, kind, title, advice),
        codes,
        telling_code,
        coalesce(role in ('cause', 'wait'), false) as is_worded,
        not is_worded and telling_code is not null as is_by_code,
        if(is_by_code, telling_code.kind, coalesce(wordings.kind, 'other')) as kind,
        -- Any other kind is reported by whichever call comes next, in words that vary with that call.
        coalesce(role = 'reason' or role is not null and telling_code.code like 'ERR%', false)
            and telling_code.kind in ('invalid_argument', 'missing_kernel', 'compile_error', 'communication')
            and not telling_code.is_wait as has_reason,
        if(is_by_code, null, nullif(wordings.title, '')) as own_title,
        if(is_by_code, null, nullif(wordings.advice, '')) as own_advice,
        coalesce(
            [it for it in lines if contains(it.text, split_part(found.matched, chr(10), 1))][1],
            [it for it in lines if contains(it.text, coalesce(telling_code, codes[1]).code)][1],
            lines[1]
        ) as cause_line
    from reports
    left join internal.wordings on wordings.wording_no = found.wording_no
    left join coded using (lane, report_no)
    where role is distinct from 'harmless' and (role is not null or codes is not null or origin = 'result')
),

detailed as (
    select
        *,
        internal.details_in(text, kind) as details,
        -- A task's return code is the last resort: a console may or may not show it.
        coalesce(
            [it for it in codes if it.kind = kind and it.kind <> 'other' and it.code not like '0x%'][1],
            [it for it in codes if it.kind = 'other'][1],
            [it for it in codes if it.kind = kind][1],
            [it for it in codes if it.kind <> 'wrapper'][1]
        ) as own_code,
        coalesce(
            [it for it in string_split(cause_line.text, chr(10))
                if contains(it, split_part(found.matched, chr(10), 1))][1],
            if(origin = 'result' and codes is null, replace(left(text, 300), chr(10), ' '), null),
            split_part(cause_line.text, chr(10), 1)
        ) as message,
        case
            when is_worded then 'specific'
            when is_by_code then if(has_reason, 'specific', 'code')
            when internal.is_wrapper(message) then 'wrapper'
            when role is not null then if(role = 'reason', 'vague', role)
            when codes is null then 'plain'
            else if(own_code is null, 'wrapper', 'vague')
        end as strength,
        instr(message, found.matched) as words_at,
        if(strength = 'code', '', coalesce(found.subject, message)) as subject
    from judged
)

select
    run_id, job, case_name, folder_case, part, source, file_id, origin, writer, pid, logged_at, first_line, last_line,
    lines_after, is_caught, cause_line.line_no as line_no, kind, strength,
    -- Of a long line, what stands before the words that decided is seldom worth reading.
    if(length(message) > 160 and words_at > 60, '... ' || message[words_at:], message) as message,
    if(is_by_code, null, wording) as wording,
    coalesce(if(is_by_code, telling_code.is_wait, role = 'wait'), false) as is_wait,
    own_code.code as code,
    own_code.meaning as meaning,
    -- An exception is its own title.
    coalesce(own_title, if(kind = 'other' and (role is not null or codes is null), null, kinds.title)) as title,
    coalesce(own_advice, kinds.advice) as advice,
    details.operator as operator,
    details.argument as argument,
    details.peer as peer,
    details.port as port,
    try_cast(details.device as bigint) as device_id,
    try_cast(
        try_cast(split_part(details.size, ' ', 1) as double)
        * pow(1024, coalesce(list_position(['KiB', 'MiB', 'GiB', 'TiB'], split_part(details.size, ' ', 2)), 0))
            as bigint
    ) as size_bytes,
    coalesce(
        try_cast(regexp_extract(text, 'RankID:(\d{1,9})', 1) as bigint),
        try_cast(regexp_extract(writer, '(?i)\[rank[ _:=-]?(\d{1,9})\]', 1) as bigint)
    ) as rank,
    concat_ws(
        ':',
        kind,
        if(is_worded, split_part(wording, ',', 1), own_code.code),
        details.operator,
        nullif(internal.masked_message(subject), ''),
        if(
            is_placed or role is null and not contains(message, ' '),
            coalesce(nullif(split_part(case_name, '[', 1), ''), details.function),
            null
        )
    ) as signature,
    -- The line that decided, then those that name something, in the order of the file.
    list_sort([
        {line_no: it.line_no, source: source, text: replace(left(it.text, 2000), chr(10), ' ')}
        for it in list_distinct([
            cause_line,
            [it for it in lines if contains(it.text, own_code.code)][1],
            [it for it in lines if contains(it.text, details.operator)][1],
            [it for it in lines if contains(it.text, coalesce(details.peer, details.port, details.size))][1],
            [it for it in lines if contains(it.text, 'failed, reason=')][1],
            [it for it in lines if regexp_matches(it.text, '^[\w.]+(?:Error|Exception): ')][-1]
        ])
    ]) as evidence
from detailed
join internal.failure_kinds as kinds using (kind);
