-- One row per failed launch that a log or console reports, with what its sightings say between them. `records` names
-- each core's record once.
-- `case_name` is the deepest of their folders, and `test` the first test whose output holds it.
create view internal.logged_launches as
with gathered as materialized (
    select
        run_id,
        fault_id,
        arg_min(job, (job = '', rank)) as job,
        arg_min(scope_id, (job = '', rank)) as scope_id,
        bool_or(is_superseded) as is_superseded,
        arg_min(test, position) as test,
        arg_min(case_name, (-length(case_name), rank)) as case_name,
        unnest(arg_min({folder_case: case_name, part: part, source: source, file_id: file_id, line_no: line_no}, rank)),
        arg_min(position, rank) as position,
        arg_min(logged_at, (origin = 'firmware', origin <> 'host', logged_at)) as logged_at,
        arg_min(pid, rank) as pid,
        arg_min(tid, rank) filter (origin = 'host') as tid,
        arg_min(writer, rank) as writer,
        arg_min(device_id, rank) as device_id,
        arg_min(stream_id, rank) as stream_id,
        arg_min(task_id, rank) as task_id,
        arg_min(chip_id, rank) as chip_id,
        arg_min(die_id, rank) as die_id,
        arg_min(failure.failure_no, (failure.kernel_name is null, rank)) as failure_no,
        arg_min(result, rank) as result,
        max(repeat_count) as repeat_count,
        list_sort(list(distinct origin)) as origins,
        list(
            {
                origin: origin, case_name: case_name, part: part, source: source, file_id: file_id, line_no: line_no,
                logged_at: logged_at, pid: pid, writer: writer
            } order by rank
        ) as sightings,
        flatten(list(records order by origin = 'firmware', rank)) as copies
    from internal.linked_sightings
    group by run_id, fault_id
),

copies as materialized (
    select
        fault_id, copy,
        -- Whole records go first. One that names no core only counts where there is nothing better.
        case when copy.is_complete is distinct from false then 0 when copy.core_id is not null then 1 else 2 end
            as grade,
        grade * len_copies + copy_no as place
    from (
        select fault_id, len(copies) as len_copies, unnest(copies) as copy, generate_subscripts(copies, 1) as copy_no
        from gathered
    )
),

twins as (
    select
        one.fault_id, one.place,
        bool_or(other.place < one.place and other.grade < 2) as is_repeat,
        max(other.copy.reported_pc) as reported_pc
    from copies as one
    join copies as other on other.fault_id = one.fault_id and internal.same_core(one.copy, other.copy)
    group by all
),

distinct_cores as (
    select
        fault_id,
        list(
            {
                record_no: copy.record_no, core_type: copy.core_type, core_id: copy.core_id, block_idx: copy.block_idx,
                reported_pc: reported_pc
            } order by place
        ) as records
    from (
        from copies join twins using (fault_id, place)
        qualify if(grade = 2, place = min(place) over (partition by fault_id), not is_repeat)
    )
    group by fault_id
)

select gathered.* exclude (failure_no, copies), failure, coalesce(records, []) as records
from gathered
left join distinct_cores using (fault_id)
left join (select run_id, failure_no, line as failure from internal.kernel_failures as line) using (run_id, failure_no);
