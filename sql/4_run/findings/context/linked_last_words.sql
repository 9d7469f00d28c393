-- The last three prints and the last timestamp of each failing core's block, for the launches of the named table.
-- They come from the kernel dumps of the fault's case, or from a console that shows the fault.
create macro internal.linked_last_words(launches) as table
with cores as materialized (
    select run_id, job, fault_id, case_name, folder_case, file_ids, core.core_type, core.core_id, core.block_idx
    from (select *, unnest(records) as core from query_table(launches) where stale_reason is null and is_first)
),

places as materialized (select distinct run_id, job, fault_id, unnest([case_name, folder_case]) as case_name
    from cores),

words as (
    select
        run_id, job, case_name, file_id, source, line_no, byte_offset, core_type, core_id, block_idx,
        'print' as kind, rtrim(message, E'\r\n') as text
    from prints
    union all
    select
        run_id, job, case_name, file_id, source, line_no, byte_offset, core_type, core_id, block_idx,
        'timestamp' as kind, concat(coalesce(name, 'id ' || desc_id), ' at cycle ', cycle) as text
    from timestamps
),

-- A dump can hold millions, so they are cut down before they meet the cores.
last_of_files as (
    from words
    semi join places using (run_id, job, case_name)
    qualify row_number() over (
        partition by run_id, file_id, kind, core_type, core_id, block_idx order by line_no desc, byte_offset desc
    ) <= 3
),

own_words as (
    select distinct fault_id, word.* exclude (run_id, job, case_name)
    from last_of_files as word
    join places using (run_id, job, case_name)
    join cores using (fault_id)
    where (word.case_name = cores.case_name or word.file_id in file_ids)
        and internal.agrees(word.core_type, cores.core_type)
        and coalesce(word.block_idx = cores.block_idx, word.core_id = cores.core_id)
)

select * exclude (file_id)
from own_words
qualify row_number() over (
    partition by fault_id, kind, core_type, coalesce(block_idx, core_id)
    order by source desc, line_no desc, byte_offset desc
) <= if(kind = 'print', 3, 1);
