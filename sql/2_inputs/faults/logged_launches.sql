-- One row per failed launch that a log or console reports, with what its sightings say between them. `records` holds each core's record once.
-- `case_name` is the deepest of their folders, and `test` the first test whose output holds it.
create view internal.logged_launches as
with gathered as (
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
        arg_min(failure, (failure.kernel_name is null, rank)) as failure,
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

-- Whole records go first. One that names no core only counts where there is nothing better.
sorted as (
    select
        *,
        [copy for copy in copies if copy.is_complete is distinct from false]
            || [copy for copy in copies if not copy.is_complete and copy.core_id is not null] as named
    from gathered
)

select
    * exclude (named),
    if(
        len(named) = 0,
        copies[:1],
        [copy for copy, place in named if place = list_position([internal.same_core(copy, it) for it in named], true)]
    ) as records
from sorted;
