-- The rows of the table `lines` that belong to a launch of the table `launches`, with its `fault_id`. A line that names
-- a task goes to a launch with those ids, and any other to one of its process. Ids are reused, so the nearest wins.
create macro internal.lines_of_launches(lines, launches) as table
with candidate_lines as materialized (
    select
        *,
        (file_id, pid, device_id, stream_id, task_id, context_id, logged_at, if(task_id is null, line_no, null))
            as line_key
    from query_table(lines)
),

claims as materialized (
    select
        line_key, run_id, job, case_name, file_id, pid, device_id, stream_id, task_id, context_id, logged_at,
        min(line_no) as line_no
    from candidate_lines
    group by all
),

failed as materialized (
    select
        run_id, fault_id, job, folder_case, file_ids, pid, device_id, stream_id, task_id, failure.context_id, logged_at,
        line_no
    from query_table(launches)
),

line_owners as (select line, run_id, task_id, unnest(['pid ' || pid, file_id]) as owner from claims as line),

launch_owners as (select launch, run_id, task_id, unnest(['pid ' || pid] || file_ids) as owner from failed as launch),

-- A night can have thousands of launches with one task id, or in one process, so no join pairs all of either.
candidates as (
    select line, launch from claims as line join failed as launch using (run_id, task_id, pid)
    union all
    select line, launch from (from claims where pid is null) as line join failed as launch using (run_id, task_id)
    union all
    select line, launch from claims as line join (from failed where pid is null) as launch using (run_id, task_id)
    union all
    select line, launch from (from line_owners where task_id is null) join launch_owners using (run_id, owner)
    union all
    select line, launch from line_owners join (from launch_owners where task_id is null) using (run_id, owner)
),

owners as (
    select
        line.line_key as line_key,
        arg_min(
            launch.fault_id,
            (
                not internal.nested_places(line.job, line.case_name, launch.job, launch.folder_case),
                line.file_id not in launch.file_ids,
                internal.seconds_apart(line.logged_at, launch.logged_at),
                abs(line.line_no - launch.line_no)
            )
        ) as fault_id
    from candidates
    where internal.nested_places(line.job, '', launch.job, '')
        and internal.agrees(line.pid, launch.pid)
        and internal.agrees(line.device_id, launch.device_id)
        and internal.agrees(line.stream_id, launch.stream_id)
        and internal.agrees(line.context_id, launch.context_id)
        and case
            when line.pid = launch.pid and internal.seconds_apart(line.logged_at, launch.logged_at) <= 60 then true
            when line.pid is null and line.task_id is not null or line.logged_at is null or launch.logged_at is null
                then internal.nested_places(line.job, line.case_name, launch.job, launch.folder_case)
            else internal.nested_places(line.job, line.case_name, launch.job, launch.folder_case)
                and internal.seconds_apart(line.logged_at, launch.logged_at) <= if(line.task_id is null, 60, 3600)
        end
    group by all
)

select candidate_lines.* exclude (line_key), fault_id from candidate_lines join owners using (line_key);
