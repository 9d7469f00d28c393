-- The named table of `internal.block_events`, with what each event ended at its address and the bytes that the process
-- then held. An allocation at a live address ends the block there: its free was not logged.
create macro internal.memory_steps(block_rows) as table
-- Numbers stand in for the names during the two sorts, whose memory the names would double.
with logs as materialized (
    select
        *,
        dense_rank() over (partition by run_id order by job, case_name, part)::int as scope_no,
        row_number() over (partition by run_id order by job, case_name, part, source)::int as log_no
    from (select distinct run_id, job, case_name, part, source from query_table(block_rows))
),
events as (
    select
        given.run_id, scope_no, pid, log_no, line_no, logged_at, event = 'alloc' as is_alloc,
        if(is_alloc, size_bytes, 0) as added_bytes,
        lag(if(is_alloc, size_bytes, null)) over same_address as ended_bytes
    from query_table(block_rows) given
    join logs on given.run_id = logs.run_id
        and given.job is not distinct from logs.job
        and given.case_name is not distinct from logs.case_name
        and given.part is not distinct from logs.part
        and given.source is not distinct from logs.source
    window same_address as (partition by given.run_id, scope_no, pid, address order by logged_at, log_no, line_no)
),
steps as (
    select
        run_id, pid, log_no, line_no, logged_at, is_alloc, ended_bytes,
        row_number() over same_process as step_no,
        sum(added_bytes - coalesce(ended_bytes, 0)) over same_process::bigint as live_bytes
    from events
    window same_process as (
        partition by run_id, scope_no, pid order by logged_at, log_no, line_no rows unbounded preceding
    )
)
from steps join logs using (run_id, log_no);
