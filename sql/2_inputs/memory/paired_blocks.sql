-- The rows of `allocations` for the named table of `internal.block_events`. One sort per address pairs them.
create macro internal.paired_blocks(block_rows) as table
with events as (
    select
        run_id, job, case_name, part, pid, tid, source, line_no, logged_at, event, address, size_bytes, is_mapped,
        lead({event: event, logged_at: logged_at, source: source, line_no: line_no}) over same_address as next
    from query_table(block_rows)
    window same_address as (partition by run_id, job, case_name, part, pid, address order by logged_at, source, line_no)
)
select
    run_id,
    case_name,
    job,
    pid,
    tid,
    address,
    size_bytes,
    is_mapped,
    logged_at as allocated_at,
    if(next.event = 'free', next.logged_at, null) as freed_at,
    next is null as is_live,
    next.logged_at as ended_at,
    part,
    source,
    line_no,
    if(next.event = 'free', next.source, null) as free_source,
    if(next.event = 'free', next.line_no, null) as free_line_no
from events
where event = 'alloc';
