-- Some blocks of a kernel that timed out stopped before the others, going by their last prints and timestamps.
--
-- @adds to internal.found
-- @order 105
create view internal.stuck_block as
with timeouts as materialized (
    select run_id, job, fault_id, case_name, folder_case, file_ids, records as cores
    from internal.fault_context
    where is_first and stale_reason is null
        and (reported_kind = 'timeout' or list_bool_or([contains(it.name, 'timeout') for it in bits]))
),

stopped as (
    select distinct fault_id, core.core_type, coalesce(core.block_idx, core.core_id) as block, true as has_timed_out
    from (select fault_id, unnest(cores) as core from timeouts)
),

blocks as materialized (
    select
        * replace (coalesce(has_timed_out, false) as has_timed_out, coalesce(record_count, 0) as record_count),
        count(mark) over (partition by fault_id, core_type) as block_count
    from internal.last_marks('timeouts')
    full join stopped using (fault_id, core_type, block)
),

-- One block that prints more than the rest is no measure for them, unless it is the one that ended.
leaders as (
    select
        fault_id, core_type, mark as lead_mark, count(*) as lead_count,
        quantile_disc(record_count, 0.5 order by record_count desc) as lead_records,
        bool_and(has_timed_out) as are_all_waiting,
        arg_max({last: last, marks: marks}, (record_count, -block)) as leader
    from blocks
    where mark is not null
    group by fault_id, core_type, mark
    having count(*) > 1 or not are_all_waiting or any_value(block_count) = 2
    qualify row_number() over (partition by fault_id, core_type order by lead_records desc, lead_count desc, mark) = 1
),

behind as (
    from blocks
    join leaders using (fault_id, core_type)
    where record_count < lead_records and case
        when mark is null then lead_count > 1
        -- The last block often has fewer tiles.
        when mark = lead_mark then has_timed_out and not are_all_waiting
        else mark in leader.marks
    end
    window kind as (partition by fault_id, core_type)
    -- A block that ended early is the cause only if no block hangs early.
    qualify (has_timed_out or not bool_or(has_timed_out) over kind)
        and (mark is not null or 2 * count(*) filter (mark is null) over kind <= lead_count)
),

stops as (
    select
        fault_id,
        core_type,
        concat(
            replace(internal.rank_list(list(block order by block)), 'rank', 'block'),
            ' (' || core_type || ') stopped ',
            coalesce('after ' || arg_min(last.text, block), 'before any print or timestamp')
        ) as text,
        arg_min(last, block) as last,
        any_value(leader.last) as lead,
        min(record_count) as record_count,
        count(*) as stuck_count
    from behind
    group by fault_id, core_type, mark
)

select
    fault_id,
    'likely' as confidence,
    concat(
        'The kernel timed out, and ',
        array_to_string(list(text order by record_count, text)[:3], '; '),
        if(count(*) > 3, '; more stopped elsewhere', ''),
        '. Other blocks reached ', arg_min(lead.text, (record_count, text)), '.'
    ) as detail,
    [it for it in list(last order by record_count, text)[:3] || [arg_min(lead, (record_count, text))] if it is not null]
        as evidence,
    'Read the code after that record. Look for what only this block does: a loop bound or a tail from the tiling, a'
        || ' flag that it waits for, or a return that skips a barrier where the others wait.' as next_step
from stops
group by fault_id;
