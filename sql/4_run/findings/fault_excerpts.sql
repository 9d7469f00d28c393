-- The stored log lines of one fault. `excerpt` is `errors` for its
-- consoles and its process's errors, and `firmware` for what the firmware wrote around it, by the firmware's own clock.
create macro internal.fault_excerpts(wanted_fault) as table
with fault as materialized (from internal.fault_context where fault_id = wanted_fault),

seen as materialized (select unnest(sightings, recursive := true) from fault),

firmware_times as (
    select file_id, logged_at from seen where origin = 'firmware'
    union
    select clues.file_id, clues.logged_at
    from fault_clues as clues
    join fault using (run_id, pid, stream_id, task_id)
    where clue = 'firmware_task' and internal.nested_places(clues.job, clues.case_name, fault.job, folder_case)
),

marked as (
    select
        line.*,
        case
            when exists (
                from firmware_times as near
                where near.file_id = line.file_id
                    and epoch(line.logged_at - near.logged_at) between -2 and 30
            ) then 'firmware'
            when line.file_id in (select file_id from seen where origin = 'console') then 'errors'
            when line.level = 'ERROR' and line.pid = fault.pid
                and internal.nested_places(line.job, line.case_name, fault.job, folder_case)
                then 'errors'
        end as excerpt
    from log_lines as line
    join fault using (run_id)
)

-- Framed as CANN does, so that tools for its logs read the excerpt.
select
    excerpt,
    part,
    source,
    line_no,
    concat(
        format('[{}] {}({},{}):', level, module, coalesce(pid, -1), coalesce(process, 'null'))
            || regexp_replace(strftime(logged_at, '%Y-%m-%d-%H:%M:%S.%f'), '(\d{3})$', '.\1 '),
        message
    ) as text
from marked
where excerpt is not null;
