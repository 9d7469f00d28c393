-- The files whose launches count. One profile can list them three times, and a second export lists them again.
-- A table gives way to a better one in its own profile, or in a folder above that covers the same time.
create view internal.launch_tables as
with listed as (
    select
        *,
        list_position(['kernel_details', 'op_summary', 'task_time'], content) as preference,
        regexp_replace(source, '[^/]*$', '') as folder
    from internal.stored_profile_files
),
repeats as (
    select worse.run_id, worse.file_id
    from (from listed where preference is not null) worse
    join (from listed where preference is not null and launch_count > 0) better using (run_id, job, part)
    where coalesce(worse.rank = better.rank, true) and case
        when better.preference = worse.preference then
            (better.profile, better.launch_count, better.first_start_ns, better.last_start_ns)
            = (worse.profile, worse.launch_count, worse.first_start_ns, worse.last_start_ns)
            and better.source > worse.source
        when better.preference < worse.preference then
            better.profile = worse.profile or (
                (better.profile = '' or starts_with(worse.profile, better.profile || '/'))
                and better.first_start_ns <= worse.last_start_ns and worse.first_start_ns <= better.last_start_ns
            )
    end
),
stated_ranks as (
    select run_id, part, profile, max(rank) as stated_rank from listed where content = 'info' group by all
),
-- `msprof op` writes the pipes of a launch into a file beside it.
pipes as (
    select run_id, part, folder, arg_max(listed, source) as pipes from listed where content = 'pipes' group by all
)
select run_id, job, case_name, part, file_id, profile, content, coalesce(stated_rank, rank) as rank, pipes
from listed
anti join repeats using (run_id, file_id)
left join stated_ranks using (run_id, part, profile)
left join pipes using (run_id, part, folder)
where launch_count is not null;
