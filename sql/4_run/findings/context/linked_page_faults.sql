-- One row per launch of the named table whose process met a page fault: the most telling one. A device's clock can be
-- hours off, so the pid decides. A line without one counts within a minute, or at the address of a line that has it.
create macro internal.linked_page_faults(launches) as table
with pairs as (
    select
        fault_id,
        line,
        line.pid = launch.pid as same_pid,
        internal.seconds_apart(line.logged_at, launch.logged_at) as apart_s
    from query_table(launches) as launch
    join (from memory_events where starts_with(event, 'page_fault')) as line using (run_id)
    where internal.agrees(line.pid, launch.pid)
        and internal.nested_places(line.job, line.case_name, launch.job, folder_case)
        and 'mte_biu_rdwr_resp' in error_names
        and (year(line.logged_at) < 2000 or coalesce(apart_s, 0) <= 14 * 3600)
    qualify apart_s <= 60 or bool_or(same_pid) over (partition by fault_id, line.file_id, line.address)
)

select fault_id, arg_min(line, (apart_s > 60, line.event = 'page_fault', apart_s, line.line_no)) as page_fault
from pairs
group by fault_id;
