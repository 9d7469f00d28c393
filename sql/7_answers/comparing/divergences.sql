-- `first_divergence` from the table `diff_name`, which holds rows of `tensor_diff`.
create macro internal.divergences(diff_name) as table
with candidates as (
    select
        *,
        min(execution_no) filter (status = 'different') over in_case as first_no,
        -- The first tensor beyond tolerance may only have magnified what an earlier operator made within it.
        arg_min(role = 'output' and cause = 'received', execution_no) filter (status = 'different') over in_case
        as was_magnified,
        count_if(status = 'different') over in_case as different_count
    from query_table(diff_name)
    where is_result and status in ('close', 'different')
    window in_case as (partition by case_name)
)

select * exclude (first_no, was_magnified, different_count, is_result), different_count::bigint as different_count
from candidates
where execution_no = first_no or was_magnified and cause = 'made' and execution_no < first_no
qualify row_number() over (partition by case_name order by execution_no = first_no, peak_error desc, execution_no) = 1
order by case_name;
