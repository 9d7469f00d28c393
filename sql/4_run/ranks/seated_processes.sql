-- One row per process that stands for a rank, from tables of `internal.comm_lines`, `comm_processes` and
-- `comm_failures`. A `seat_id` is a rank of a launch, or the process itself where its rank is unknown.
create macro internal.seated_processes(line_table, process_table, failure_table) as table
with everyone as materialized (
    from query_table(process_table)
    union all by name
    select
        process_id, launch_id, run_id, job, folder, pid, rank, folder as machine,
        min({source: source, line_no: line_no}) as place, false as has_group, false as has_waited
    from query_table(failure_table)
    where is_stranger
    group by all
),

launches as (
    select
        launch_id,
        max(world_size) as world_size,
        list(distinct rank) filter (rank is not null) as ranks,
        count(*) filter (rank is null) as unranked_count,
        launch_id in (
            select launch_id from everyone semi join (from query_table(line_table) where event = 'group_wait')
                using (process_id)
        ) as has_failed_to_form
    from everyone
    group by launch_id
),

-- A rank that never entered the group wrote no number. If only one rank and one process are left, they are one.
left_over as (
    select launch_id, world_size * (world_size - 1) // 2 - list_sum(ranks)::bigint as last_rank
    from launches
    where has_failed_to_form and unranked_count = 1 and len(ranks) = world_size - 1
),

ranked as (
    select everyone.* replace (coalesce(rank, last_rank) as rank)
    from everyone
    left join left_over using (launch_id)
    -- A console's rank that a log with another pid holds is of some other program.
    qualify file_ids is not null or everyone.rank is null
        or count(file_ids) over (partition by launch_id, everyone.rank) = 0
)

select *, launch_id || '|' || coalesce(rank::varchar, process_id) as seat_id
from ranked
where rank is not null or has_group or has_waited;
