-- The rows of `live_memory` for one case, whose events alone are sorted.
create macro internal.case_memory(run, chosen_job, chosen_case) as table
with case_events as not materialized (
    from internal.block_events where run_id = run and job = chosen_job and case_name = chosen_case
)
select
    concat_ws(' ', nullif(part, ''), 'pid', pid) as process, step_no, logged_at,
    if(is_alloc, 'alloc', 'free') as event, live_bytes, source, line_no
from internal.memory_steps('case_events');
