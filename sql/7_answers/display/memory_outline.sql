-- `live_memory` of a case's eight largest processes, thinned for drawing: each is cut into at most 150 stretches, of
-- which the highest and the lowest step are kept, so that no peak is lost. The last step is kept too.
-- `process_count` is how many processes the case has.
create macro internal.memory_outline(run, chosen_job, chosen_case) as table
with steps as (
    select
        process, step_no, live_bytes,
        epoch(logged_at - min(logged_at) over same_process) as seconds,
        max(live_bytes) over same_process as peak_bytes,
        max(step_no) over same_process as last_no
    from internal.case_memory(run, chosen_job, chosen_case)
    window same_process as (partition by process)
),
thinned as (
    from steps
    window stretch as (partition by process, step_no * 150 // last_no)
    qualify step_no in (arg_max(step_no, live_bytes) over stretch, arg_min(step_no, live_bytes) over stretch, last_no)
)
select
    process, step_no, seconds, live_bytes / 2 ** 20 as live_mib, format_bytes(live_bytes) as live,
    count(distinct process) over () as process_count
from thinned
where seconds is not null
qualify dense_rank() over (order by peak_bytes desc, process) <= 8
order by process, step_no;
