-- One row per core record or failure line, in reading order, with the result that its thread reported.
-- A lane is the output of one thread: in a log folder it runs on through rotated files, and in a console it is one
-- writer's. `record` and `failure` are from `internal.core_records` and `internal.kernel_failures`.
create view internal.fault_lines as
with results as materialized (
    select run_id, part, source, file_id, line_no, line_pos, pid, tid, writer, kind, code, meaning
    from error_codes
    where internal.result_kind(code) is not null
),

lines as (
    select
        run_id, job, case_name, part, source, file_id, line_no, line_pos, logged_at, pid, tid, writer, origin, pc_start,
        struct_pack(
            record_no, origin, generation, chip_id, die_id, device_id, stream_id, task_id, serial_no, core_type,
            core_id, block_idx, pc_start, pc_current, reported_pc, para_base, is_complete, repeat_count
        ) as record
    from internal.core_records
    union all by name
    select
        run_id, job, case_name, part, source, file_id, line_no, line_pos, logged_at, pid, tid, writer, origin, pc_start,
        struct_pack(
            failure_no, device_id, stream_id, task_id, flip_num, context_id, kernel_name, pc_start, repeat_count
        ) as failure
    from internal.kernel_failures
    union all by name
    select * exclude (kind, code, meaning), {code: code, meaning: meaning, source: source, line_no: line_no} as result
    from results
    where kind = 'task'
),

laned as (
    select
        *,
        concat_ws(
            '|', if(tid is null or origin = 'firmware', file_id, part || '|' || parse_dirpath(source, 'forward_slash')),
            writer, pid, tid
        ) as lane,
        row_number() over (partition by run_id order by part, source, line_no, line_pos, failure is not null)
            as position
    from lines
),

-- The runtime prints the records, then the task's result, then the failure line.
with_results as (
    select
        * exclude (result),
        coalesce(
            if(failure is null, null, lag(result ignore nulls) over lane_order),
            lead(result ignore nulls) over lane_order
        ) as task_result
    from laned
    window lane_order as (partition by run_id, lane order by position)
    qualify result is null
),

-- An API result names no task, so it counts only where a file reports one kind of failure, for that process.
file_results as (
    select
        run_id, file_id,
        arg_min({code: code, meaning: meaning, source: source, line_no: line_no}, line_no) as api_result,
        list(distinct pid) as reporters
    from results
    where kind = 'api'
    group by all
    having count(distinct internal.result_kind(code)) = 1
)

select
    with_results.* exclude (task_result),
    coalesce(task_result, if(list_bool_or([internal.agrees(pid, it) for it in reporters]), api_result, null)) as result
from with_results
left join file_results using (run_id, file_id);
