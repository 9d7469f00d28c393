-- One row per failed launch as one file shows it, with its repeats in that file merged.
create view internal.fault_sightings as
with closed as (
    select
        *,
        min(position) filter (failure is not null) over (partition by run_id, lane, report_no) as closed_at,
        max(coalesce(record.repeat_count, failure.repeat_count))
            over (partition by run_id, lane, record.serial_no, failure.task_id) as repeat_count
    from internal.fault_reports
),

-- Of a record printed twice, keep the copy that a failure line closes, or else the first.
distinct_lines as (
    select *
    from closed
    qualify record is null or row_number() over (
        partition by
            run_id, file_id, pid, logged_at::date, record.chip_id, record.die_id, record.serial_no, record.core_type,
            record.core_id, record.pc_start, record.pc_current, if(origin = 'firmware', (lane, report_no), null)
        order by record.is_complete desc, closed_at is null, position
    ) = 1
),

in_tests as (
    select
        distinct_lines.*,
        if(line_no <= sections.last_line, {job: sections.job, folder: sections.case_name, id: sections.test_id}, null)
            as test
    from distinct_lines
    asof left join internal.stored_test_sections as sections
        on sections.file_id = distinct_lines.file_id and sections.first_line <= distinct_lines.line_no
),

reports as (
    select
        run_id,
        min(position) as position,
        arg_min(
            {
                job: job, case_name: case_name, part: part, source: source, file_id: file_id, line_no: line_no,
                logged_at: logged_at, pid: pid, tid: tid, writer: writer, origin: origin
            },
            position
        ) as opening,
        any_value(failure) as failure,
        arg_min(result, (failure is null, position)) as result,
        arg_min(test, position) as test,
        max(repeat_count) as repeat_count,
        list(record order by position) filter (record is not null) as records
    from in_tests
    group by run_id, lane, report_no
),

-- Later waits replay a failure line. With records of its own it is a new failure that reuses the ids, unless the
-- same process printed both at once.
replays as (
    select
        *,
        (
            opening.file_id, opening.pid, failure.device_id, failure.stream_id, failure.task_id, failure.flip_num,
            failure.context_id, failure.kernel_name, if(failure is null, position, null)
        ) as launch,
        records is not null and coalesce(
            opening.pid is null
            or internal.seconds_apart(opening.logged_at, lag(opening.logged_at) over same_ids) > 60,
            false
        ) as is_fresh
    from reports
    window same_ids as (partition by run_id, launch order by position)
),

numbered as (
    select *, count(*) filter (is_fresh) over (partition by run_id, launch order by position) as launch_no
    from replays
),

merged as (
    select
        run_id,
        min(position) as position,
        unnest(arg_min(opening, position)),
        arg_min(failure, position) as failure,
        arg_min(result, position) as result,
        arg_min(test, position) as test,
        max(repeat_count) as repeat_count,
        flatten(list(records order by position)) as records
    from numbered
    group by run_id, launch, launch_no
)

select
    *,
    coalesce(failure.device_id, if(origin = 'firmware', records[1].device_id, null)) as device_id,
    coalesce(failure.stream_id, records[1].stream_id) as stream_id,
    coalesce(failure.task_id, records[1].task_id) as task_id,
    records[1].chip_id as chip_id,
    records[1].die_id as die_id,
    list_distinct([record.serial_no for record in records]) as serials,
    list_distinct([internal.code_address(record.pc_start) for record in records]) as code_starts
from merged;
