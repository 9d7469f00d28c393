-- The named table of `internal.block_events`, with what each event ended at its address and the bytes that the process
-- then held. An allocation at a live address ends the block there: its free was not logged.
create macro internal.memory_steps(block_rows) as table
with events as (
    select
        run_id, case_name, part, pid, file_id, source, line_no, logged_at, event, address, size_bytes,
        lag(if(event = 'alloc', size_bytes, null)) over same_address as ended_bytes
    from query_table(block_rows)
    window same_address as (partition by run_id, case_name, part, pid, address order by logged_at, source, line_no)
)
select
    *,
    row_number() over same_process as step_no,
    sum(if(event = 'alloc', size_bytes, 0) - coalesce(ended_bytes, 0)) over same_process::bigint as live_bytes
from events
window same_process as (
    partition by run_id, case_name, part, pid order by logged_at, source, line_no rows unbounded preceding
);
