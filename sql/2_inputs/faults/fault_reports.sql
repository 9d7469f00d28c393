-- `internal.fault_lines`, with `report_no`: equal, within a lane, for the records of one launch and the failure line
-- that closes them. Records name no task, so they belong to the next failure line unless something rules that out.
create view internal.fault_reports as
with neighbours as (
    select
        *,
        lag(record) over lane_order as previous,
        internal.seconds_apart(logged_at, lag(logged_at) over lane_order) as pause_s
    from internal.fault_lines
    window lane_order as (partition by run_id, lane order by position)
),

openings as (
    select
        * exclude (previous, pause_s),
        coalesce(
            previous is null
            or pause_s > 600
            or record.chip_id <> previous.chip_id
            or record.die_id <> previous.die_id
            or record.stream_id <> previous.stream_id
            or record.task_id <> previous.task_id
            or origin = 'firmware' and (pause_s > 60 or record.device_id <> previous.device_id)
            -- One launch can span serial numbers, and its cube and vector cores run different code.
            or record.serial_no <> previous.serial_no
                and record.core_type = previous.core_type
                and record.pc_start <> previous.pc_start
                and record.para_base <> previous.para_base,
            false
        ) as opens_report
    from neighbours
),

numbered as (
    select
        * exclude (opens_report),
        sum(opens_report::int) over (partition by run_id, lane order by position)::bigint as nearest_no
    from openings
),

-- An FFTS+ failure line states where its code starts, and several such lines can follow one batch of records.
by_code as (
    select
        *,
        lead(if(failure is null, null, nearest_no) ignore nulls) over (
            partition by run_id, lane, internal.code_address(pc_start) order by position
        ) as same_code_no,
        any_value(failure) over (partition by run_id, lane, nearest_no) as nearest_failure
    from numbered
)

select
    * exclude (nearest_no, same_code_no, nearest_failure),
    case
        when failure is not null or pc_start is null then nearest_no
        when nearest_failure is not null and nearest_failure.pc_start is null then nearest_no
        when same_code_no is not null then same_code_no
        when nearest_failure is null then nearest_no
        -- The line of a mixed kernel gives the start of only one of its two halves.
        when contains(nearest_failure.kernel_name, '_mix_') then nearest_no
        when bool_or(same_code_no = nearest_no) over (partition by run_id, lane, nearest_no) then nearest_no
        else -nearest_no
    end as report_no
from by_code;
