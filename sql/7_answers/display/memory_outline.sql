-- `live_memory` of a case's eight largest processes, thinned for drawing: each is cut into at most 300 stretches, of
-- which the highest and the lowest step are kept, so that no peak is lost. The last step is kept too.
create macro internal.memory_outline(run, chosen_case) as table
with steps as (
    select
        job, part, pid, step_no, live_bytes,
        epoch(logged_at - min(logged_at) over process) as seconds,
        max(live_bytes) over process as peak_bytes,
        max(step_no) over process as last_no
    from live_memory
    where run_id = run and internal.case_label(job, case_name) = chosen_case
    window process as (partition by job, part, pid)
),
thinned as (
    from steps
    window stretch as (partition by job, part, pid, step_no * 300 // last_no)
    qualify step_no in (arg_max(step_no, live_bytes) over stretch, arg_min(step_no, live_bytes) over stretch, last_no)
)
select concat_ws(' ', coalesce(nullif(job, ''), nullif(part, '')), 'pid', pid) as process, step_no, seconds,
    live_bytes / 2 ** 20 as live_mib
from thinned
qualify dense_rank() over (order by peak_bytes desc, job, part, pid) <= 8
order by process, step_no;
