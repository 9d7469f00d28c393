-- One row per stored line that may tell of a failure, with the case that it belongs to. `origin` is `log` for a record
-- with CANN's header, `result` for a failed test's message or a kernel's assert, and `console` for the rest.
create view internal.failure_sources as
with kept as (
    from error_lines
    union all by name
    -- A file that an earlier release loaded has only the lines that it kept for people to read.
    select * exclude (level, process, line_count),
        if(level is null, regexp_extract(message, '^(?:\S+ )?(\([^)]*pid=[^)]*\)|\[rank\d+\])', 1), null) as writer
    from log_lines
    where file_id in (select file_id from internal.unexamined_files)
        and (level is null or level = 'ERROR' and module not in ('TSCH', 'IMU', 'IDEDD'))
),

-- A log can repeat one error for hours, so only the first of each shape counts.
logged as (
    select unnest(arg_min(kept, (line_no, line_pos)))
    from kept
    where module is not null
        and (internal.is_telling(internal.line_body(message)) or len(internal.codes_in(message)) > 0)
    group by file_id, pid, hash(regexp_replace(message, '\b(?:0x[0-9a-f]+|\d{1,5}|\d{7,})\b|_\d+', '', 'g'))
),

host_shortages as (
    select distinct file_id, line_no, true as is_host_memory from memory_events where event = 'host_oom'
),

tests as (select run_id, job, test_id, min(case_name) as case_name from cases where origin = 'junit' group by all),

lines as (
    select
        line.* exclude (module, test_id, tid) replace (
            coalesce(tests.case_name, if(line_no <= last_line, sections.case_name, null), line.case_name) as case_name,
            if(module is null, 'console', 'log') as origin,
            -- A device writes its own pid into a process's log, which is named after the host's.
            coalesce(try_cast(regexp_extract(source, '(?:^|/)device-(\d{3,})_\d+\.log', 1) as bigint), pid) as pid,
            if(is_host_memory, message || ' (host memory)', message) as message
        ),
        line.case_name as folder_case,
        line.test_id
    from (from logged union all by name from kept where module is null) as line
    left join host_shortages using (file_id, line_no)
    left join tests using (run_id, job, test_id)
    asof left join internal.test_sections as sections on sections.file_id = line.file_id and first_line <= line.line_no
)

from lines
union all by name
select
    run_id, job, case_name, case_name as folder_case, part, source, file_id, line_no, test_id, 'result' as origin,
    unnest(string_split(message, chr(10))) as message,
        generate_subscripts(string_split(message, chr(10)), 1) as line_pos
from (
    select * replace (if(outcome = 'timeout', concat_ws(chr(10), 'The runner stopped the test', message), message)
        as message)
    from cases
    where is_final and internal.is_failure(outcome)
)
union all by name
select
    run_id, job, case_name, case_name as folder_case, part, source, file_id, coalesce(line_no, 1) as line_no,
    byte_offset as line_pos, 'result' as origin, '[ASSERT] ' || message as message
from prints
where is_assert and run_id not in (select run_id from faults where not is_stale);
