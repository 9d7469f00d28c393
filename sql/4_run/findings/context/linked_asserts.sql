-- One row per launch of the named table that a failed assertion explains. An assert traps and sets no other error bit.
-- Each goes to one launch: that of its task, test or block, or else the nearest.
create macro internal.linked_asserts(launches) as table
with logged as materialized (
    select run_id, job, case_name, file_id, source, line_no, logged_at, pid, stream_id, task_id, text as message
    from fault_clues
    where clue = 'assert'
),

printed as (
    select
        prints.run_id, prints.job, prints.case_name, prints.file_id, source, line_no, byte_offset, block_idx, message,
        if(line_no <= last_line, sections.case_name, null) as test_case
    from (from prints anti join logged using (file_id, line_no) where is_assert) as prints
    asof left join internal.test_sections as sections
        on sections.file_id = prints.file_id and sections.first_line <= prints.line_no
),

pairs as (
    select
        fault_id,
        line,
        (line.pid, line.stream_id, line.task_id) = (launch.pid, launch.stream_id, launch.task_id)
            and line.task_id is not null as same_task,
        coalesce(line.test_case, line.case_name) = launch.case_name as same_case,
        coalesce(line.block_idx in [it.block_idx for it in records], false) as same_block,
        [it.line_no for it in sightings if it.file_id = line.file_id][1] as seen_at_line,
        internal.seconds_apart(line.logged_at, launch.logged_at) as apart_s
    from (from logged union all by name from printed) as line
    join query_table(launches) as launch using (run_id)
    where list_has_all(['su_hit_trap_err_t0'], error_names)
        and internal.nested_places(line.job, '', launch.job, '')
        and internal.agrees(line.pid, launch.pid)
        and coalesce(apart_s, 0) <= 600
        and (seen_at_line is not null or line.pid = launch.pid or same_case or line.case_name = folder_case)
        and (kind <> 'timeout' or same_task or same_block)
    qualify row_number() over (
        partition by line.file_id, line.line_no, line.byte_offset
        order by
            not same_task, not same_case, kind = 'timeout', not same_block, apart_s,
            -- A kernel's output reaches a console before the error that it causes.
            seen_at_line < line.line_no, abs(seen_at_line - line.line_no), not is_first
    ) = 1
)

select
    fault_id,
    list(line order by not same_task, not same_block, line.source, line.line_no, line.byte_offset) as asserts,
    bool_or(same_task or same_block) as is_assert_tied
from pairs
group by fault_id;
