-- The rows of `internal.kernel_totals` that `sides` names, each with a `pair_no` and with `is_b`, and the `scope` in
-- which they are compared: their job, case and rank. If each side has just one, they pair whatever they are called.
create macro internal.scoped_kernels(sides) as table
with by_case as (
    select *, count(distinct (job, case_name)) over (partition by pair_no, is_b) as case_count from query_table(sides)
),
by_rank as (
    select
        *,
        if(max(case_count) over (partition by pair_no) = 1, null, (job, case_name)::varchar) as case_key,
        count(distinct coalesce(rank, -1)) over (partition by pair_no, is_b, job, case_name) as rank_count
    from by_case
),
scoped as (
    select
        * exclude (case_count, case_key, rank_count),
        (case_key, if(max(rank_count) over (partition by pair_no, case_key) = 1, null, rank))::varchar as scope
    from by_rank
)
select *, count(distinct is_b) over (partition by pair_no, scope) = 2 as is_paired from scoped;
