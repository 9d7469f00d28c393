-- `first_divergence` from the table `diff_name`, which holds rows of `tensor_diff`.
create macro internal.divergences(diff_name) as table
with moved as (
    select
        *,
        -- Ranks run side by side, so the rank that sent a difference may list it later than one that got it.
        arg_min(sender_ranks is not null and cause = 'received', execution_no) filter (status = 'different') over (
            partition by job, case_name, rank
        ) as came_from_another_rank
    from query_table(diff_name)
    where is_result and status in ('close', 'different')
),

candidates as (
    select
        * exclude (came_from_another_rank),
        arg_min(
            -- The first tensor beyond tolerance may only have magnified what an earlier operator made within it.
            {no: execution_no, was_magnified: role = 'output' and cause = 'received'},
            (came_from_another_rank, execution_no)
        ) filter (status = 'different') over in_case as first,
        count_if(status = 'different') over in_case as different_count
    from moved
    window in_case as (partition by job, case_name)
)

select
    -- Columns stay where readers by position expect them.
    * exclude (
        first, different_count, is_result, job, rank, step, argument, first_mismatch_at, max_error_at, difference,
        excess, is_proven, sender_ranks, cause_reason
    ),
    different_count::bigint as different_count,
    job, rank, step, argument, first_mismatch_at, max_error_at, difference, excess, is_proven, sender_ranks,
    cause_reason
from candidates
where execution_no = first.no or first.was_magnified and cause in ('made', 'unknown') and execution_no < first.no
qualify
    row_number() over (
        partition by job, case_name order by execution_no = first.no, peak_error desc, execution_no
    ) = 1
order by job, case_name;
