-- One row per process and group that it belongs to, for the named table of `internal.comm_lines`. Processes that
-- groups connect were launched together, and share a `launch_id`.
create macro internal.comm_groups(line_table) as table
with claims as (
    select
        * replace (coalesce(group_name, 'of ' || group_size || ' ranks') as group_name),
        -- A name that ends in a time is unique. Any other comes again whenever a job starts another program.
        coalesce(regexp_matches(group_name, '_\d{13,}$'), false) as is_unique
    from query_table(line_table)
    where event in ('member', 'notify_wait', 'aicpu_wait') and group_rank is not null
),

memberships as (
    select
        process_id,
        group_name,
        is_unique,
        min(concat_ws('|', run_id, if(is_unique, null, job), group_name)) as namesake,
        min(case_name) as case_name,
        any_value(pid) as pid,
        mode(group_rank) as group_rank,
        max(group_size) as group_size,
        max(logged_at) filter (event = 'member') as joined_at
    from claims
    where group_name is not null
    group by process_id, group_name, is_unique
),

by_case as (
    select * replace (if(bool_or(is_in_two_cases) over (partition by namesake), namesake || '|'
        || case_name, namesake) as namesake)
    from (
        select *, not is_unique and min(case_name) over holders <> max(case_name) over holders as is_in_two_cases
        from memberships
        window holders as (partition by namesake, group_rank)
    )
),

-- Where a rank was held several times, its holders date the launches, and each process joins the nearest.
boundaries as (
    select namesake, [(times[i] + times[i + 1]) / 2 for i in range(1, len(times))] as boundaries
    from (
        select namesake, group_rank, list(epoch(joined_at) order by joined_at) as times
        from by_case
        where joined_at is not null and not is_unique
        group by namesake, group_rank
    )
    qualify row_number() over (partition by namesake order by len(times) desc, group_rank) = 1
),

instances as materialized (
    select
        * exclude (boundaries, namesake, case_name),
        namesake || '|' || coalesce(len([it for it in boundaries if coalesce(it < epoch(joined_at), true)]), 0)
            as group_id
    from by_case
    left join boundaries using (namesake)
),

-- Each round joins the groups that share a process. Four reach across a grid of five kinds of parallelism.
labels as (
    with recursive rounds as (
        select process_id, group_id, min(group_id) over (partition by process_id) as label, 0 as round_no from instances
        union all
        select process_id, group_id, min(label) over (partition by process_id), round_no + 1
        from (select * replace (min(label) over (partition by group_id) as label) from rounds where round_no < 4)
    )
    select distinct process_id, label as launch_id from rounds where round_no = 4
)

select
    launch_id,
    process_id,
    pid,
    group_id,
    group_name,
    group_rank,
    max(group_size) over (partition by group_id) as group_size,
    joined_at
from instances
join labels using (process_id);
