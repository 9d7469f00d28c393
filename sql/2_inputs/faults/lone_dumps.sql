-- One row per exception dump that no log or console reports: the only sign that its launch failed. The columns are
-- those of `internal.logged_launches`, whose rows `logged` names, as far as a dump tells them.
create macro internal.lone_dumps(logged) as table
with dumps as (
    select run_id, job, case_name, part, source, file_id, device_id, stream_id, task_id, logged_at, op_name, op_type
    from operators
    where record = 'dump_header' and (
        file_id in (select file_id from internal.stored_tensors where origin = 'exception_dump')
        or regexp_matches(source, '(?:^|/)(?:exception_info\.[^/]*$|extra-info/data-dump/)')
    )
),

reported as (
    select dumps.file_id
    from dumps join query_table(logged) as launch using (run_id)
    where internal.nested_places(dumps.job, '', launch.job, '')
        and coalesce(
            dumps.task_id = launch.task_id and internal.agrees(dumps.stream_id, launch.stream_id),
            internal.nested_places(dumps.job, dumps.case_name, launch.job, launch.case_name)
        )
    union
    select dumps.file_id
    from dumps join fault_clues as clues using (run_id)
    semi join query_table(logged) using (run_id)
    where clue = 'dump_file' and parse_filename(clues.text) = parse_filename(dumps.source)
)

select
    run_id, job, case_name, part, source, file_id, device_id, stream_id, task_id, logged_at, scope_id, is_superseded,
    left(md5(file_id), 12) as fault_id,
    case_name as folder_case,
    0 as position,
    {kernel_name: coalesce(nullif(op_type, ''), nullif(op_name, ''))} as failure,
    ['dump'] as origins,
    [{origin: 'dump', case_name: case_name, part: part, source: source, file_id: file_id, logged_at: logged_at}]
        as sightings,
    [] as records
from (from dumps anti join reported using (file_id))
join (select file_id, scope_id, is_superseded from internal.file_scopes) using (file_id)
-- The same dump may lie in a folder and in an archive.
qualify row_number() over (partition by run_id, scope_id, case_name, parse_filename(source), device_id
    order by source) = 1;
