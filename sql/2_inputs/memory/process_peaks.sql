-- The rows of `memory_peaks` for the named table of `internal.block_events`.
create macro internal.process_peaks(block_rows) as table
with totals as (
    select
        run_id, job, case_name, part, pid,
        arg_max({bytes: live_bytes, logged_at: logged_at}, (live_bytes, -step_no)) filter (is_alloc) as peak,
        arg_max(live_bytes, step_no) as last_bytes,
        count(*) filter (is_alloc) as alloc_count,
        count(*) filter (not is_alloc) as free_count,
        count(ended_bytes) as ended_count,
        count(*) filter (is_alloc = (ended_bytes is not null)) as unpaired_count,
        count(distinct log_no) as file_count
    from internal.memory_steps(block_rows)
    group by all
)
select
    run_id,
    case_name,
    job,
    pid,
    peak.bytes as peak_bytes,
    peak.logged_at as peak_at,
    if(alloc_count > 0, alloc_count - ended_count, null) as live_blocks,
    if(alloc_count > 0, last_bytes, null) as live_bytes,
    alloc_count,
    free_count,
    unpaired_count,
    unpaired_count = 0 and file_count <> 10 as is_complete,
    part
from totals;
