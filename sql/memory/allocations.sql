-- One row per block of device memory, with the free that ended it. Needs the INFO log level.
--
-- address: Start of the block.
-- size_bytes: Its length.
-- is_mapped: Virtual memory, where a tensor may span adjacent blocks.
-- allocated_at: When it was allocated, as the log wrote it.
-- freed_at: When it was freed; null if no free was logged.
-- is_live: Still held where the log ends.
-- ended_at: When it was freed, or else when its address was allocated again.
-- free_source: File of the free.
-- free_line_no: Line of the free.
create view allocations as
with events as (
    select
        run_id, case_name, part, pid, tid, source, line_no, logged_at, event, address, size_bytes, is_mapped,
        lead({event: event, logged_at: logged_at, source: source, line_no: line_no}) over same_address as next
    from internal.block_events
    window same_address as (partition by run_id, case_name, part, pid, address order by logged_at, source, line_no)
)
select
    run_id,
    case_name,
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
