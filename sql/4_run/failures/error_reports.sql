-- One row per report: the lines in which one process tells one error. `text` joins them, and `lines` says where each
-- is.
create view internal.error_reports as
with neighbours as (
    select
        *,
        lag(marker ignore nulls) over in_lane as last_marker,
        nullif(regexp_extract(text, 'aclnn[A-Z][A-Za-z0-9]*?(GetWorkspaceSize|\b|_)'), '') as call,
        regexp_replace(call, 'GetWorkspaceSize|_', '') as operator,
        coalesce(place - lag(place) over in_lane > 8 or line_no - lag(line_no) over in_lane > 200, true)
            as is_after_gap,
        logged_at - lag(logged_at) over in_lane > interval 2 seconds as is_after_pause,
        -- Of a Python stack, only the innermost frame says anything.
        starts_with(text, 'File "') and contains(text, ', in ') and starts_with(lead(text) over in_lane, 'File "')
            as is_outer_frame,
        -- Python prints a stack from the frame that caught the error. If none did, that is where the program began.
        starts_with(lead(text) over in_lane, 'File "')
            and not regexp_matches(lead(text) over in_lane, ', in (?:<module>|_run_module_as_main|_?bootstrap\w*)')
            as is_inner_stack
    from internal.failure_lines
    window in_lane as (partition by lane order by place)
),

openings as (
    select
        *,
        case
            when origin = 'result' then false
            when origin = 'log' then is_after_pause or operator <> lag(operator ignore nulls) over in_lane
            -- A long stack may have lost its middle.
            when is_after_gap then last_marker is distinct from 'traceback' or marker = 'traceback'
            when marker = 'traceback' then coalesce(last_marker, '') not in ('chain', 'ignored')
            when marker = 'call' then coalesce(last_marker, '') <> 'traceback'
            when marker = 'message' then last_marker = 'message'
            when marker = 'crash' then last_marker is distinct from 'crash'
            else marker = 'ignored'
        end as opens
    from neighbours
    window in_lane as (partition by lane order by place)
),

numbered as (
    select *, sum(if(opens, 1, 0)) over (partition by lane order by place)::bigint as report_no from openings
),

gathered as (
    select
        run_id, job, case_name, folder_case, part, source, file_id, origin, writer, lane, report_no,
        min(line_no) as first_line,
        max(line_no) as last_line,
        min(lines_after) as lines_after,
        coalesce(arg_max(is_inner_stack, place) filter (marker = 'traceback'), false) as is_caught,
        arg_min(pid, place) as pid,
        min(logged_at) as logged_at,
        min_by({line_no: line_no, text: text}, place, 100) as lines
    from numbered
    where is_outer_frame is not true and text <> ''
    group by all
)

select
    * replace (coalesce(pid, try_cast(regexp_extract(writer, '.*pid=(\d{1,10})', 1) as bigint)) as pid),
    array_to_string([line.text for line in lines], chr(10)) as text
from gathered;
