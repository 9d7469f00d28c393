-- One row per process, case and signature that `internal.worded_reports` or `faults` holds. A report that only repeats
-- a fault, or that a console or test result tells better, has no row.
create view internal.merged_reports as
with reports as materialized (
    select * replace (coalesce(pid, min(pid) over (partition by file_id, writer, case_name, signature)) as pid)
    from internal.worded_reports
    -- A code that only wraps another says nothing where its file tells more.
    qualify strength <> 'wrapper' or wording is not null or origin = 'result'
        or bool_and(strength = 'wrapper' and wording is null) over (partition by file_id)
),

told as materialized (
    select
        run_id, job, case_name, signature,
        unnest(arg_min(
            {
                folder_case: folder_case, part: part, source: source, file_id: file_id, origin: origin, writer: writer,
                line_no: line_no, first_line: first_line, lines_after: lines_after, kind: kind,
                strength: strength, message: message, wording: wording, is_wait: is_wait, title: title, advice: advice
            },
            (origin <> 'console', source, first_line)
        )),
        unnest(arg_min({code: code, meaning: meaning}, (code is null, origin <> 'console', source, first_line))),
        arg_min(evidence, (origin <> 'console', source, first_line)) as evidence,
        min(pid) as pid,
        min(logged_at) as logged_at,
        min(last_line) as last_line,
        bool_and(is_caught) as is_caught,
        min(rank) as rank,
        min(operator) as operator,
        min(argument) as argument,
        arg_min(peer, (source, first_line)) as peer,
        min(port) as port,
        min(device_id) as device_id,
        arg_min(size_bytes, (source, first_line)) as size_bytes,
        count(*) as report_count
    from reports
    group by run_id, job, case_name, signature,
        coalesce(pid::varchar, if(case_name = folder_case and origin <> 'result', file_id, '') || writer)
),

-- A kernel that HCCL runs on vector cores and that timed out was only waiting.
faulted as materialized (
    select
        run_id, files.job, faults.case_name, signature, files.case_name as folder_case, part, source, file_id,
        if(list_contains(origins, 'console'), 'console', 'log') as origin, '' as writer, line_no,
        line_no as first_line, line_no as last_line, 'specific' as strength,
        kind = 'timeout' and regexp_matches(coalesce(kernel_name, ''), '^aiv_(?:all|reduce_scatter|broadcast)')
            as is_wait,
        coalesce('Kernel ' || base_kernel, 'A kernel with no name') || ' failed' as title,
        concat_ws(', ', replace(kind, '_', ' '), nullif(array_to_string(error_names, ', '), '')) as message,
        'Run `kdump diagnose --fault ' || fault_id || '`.' as advice,
        result_code, pid, logged_at, device_id, base_kernel as operator, fault_id, first_fault_id, is_stale,
        [{line_no: line_no, source: source, text: concat_ws(': ', kernel_name, message)}] as evidence,
        1 as report_count
    from faults
    join (select run_id, part, source, unnest(max({file_id: file_id, job: job, case_name: case_name}))
        from files group by run_id, part, source) as files
        using (run_id, part, source)
),

fault_contexts as (
    select
        run_id, job, file_id, pid, min(rank) as rank, min(writer) as writer,
        arg_min({code: code, meaning: meaning}, first_line) filter (code like '507%') as result
    from reports
    where kind = 'core_error'
    group by all
),

error_words as (
    select
        file_id, line_no,
        arg_min(if(generation in ('950', '9201'), error_code::varchar, internal.hex_text(error_code)), line_pos) as word
    from aic_errors
    semi join faulted using (file_id, line_no)
    where error_code <> 0
    group by all
),

fault_rows as (
    select
        faulted.* exclude (result_code) replace (coalesce(context.writer, '') as writer),
        if(is_wait, 'communication', 'core_error') as kind,
        context.rank,
        coalesce(context.result.code, word, result_code) as code,
        context.result.meaning as meaning
    from faulted
    left join fault_contexts as context on context.file_id = faulted.file_id
        and context.pid is not distinct from faulted.pid
    left join error_words on error_words.file_id = faulted.file_id and error_words.line_no = faulted.line_no
),

-- What makes a report needless: each is a key that the report has too.
accounts as (
    select run_id, job, unnest([['fault', case_name], ['fault', ''], ['fault', folder_case]]) as key from faulted
    union
    select run_id, job, unnest([['process', kind, pid::varchar], ['code', kind, if(pid is null, code, null)]])
    from told
    where origin <> 'log' and strength = 'specific'
    union
    select run_id, job, ['case', case_name] from told where origin = 'console' and case_name <> ''
),

needless as (
    select file_id, case_name, signature, pid, writer
    from (
        select
            *,
            unnest([
                if(kind = 'core_error', ['fault', case_name], null),
                if(origin = 'log' and case_name = '', ['process', kind, coalesce(pid::varchar, '')], null),
                if(origin = 'log' and case_name = '', ['code', kind, coalesce(code, '')], null),
                if(origin = 'result' and strength <> 'specific', ['case', case_name], null)
            ]) as key
        from told
    )
    semi join accounts using (run_id, job, key)
)

select *, false as is_stale
from told
anti join needless
    on (needless.file_id, needless.case_name, needless.signature, needless.writer)
        = (told.file_id, told.case_name, told.signature, told.writer)
    and needless.pid is not distinct from told.pid
union all by name
from fault_rows;
