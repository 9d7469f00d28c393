-- One row per pair in the table `chunks_name` (`internal.pair_chunks`): the sums that its metrics are made from.
-- comparison/errors.py gives the same sums, more quickly and in bounded memory.
create macro internal.error_sums(chunks_name) as table
with terms as (
    select
        run_id,
        tensor_id_a,
        tensor_id_b,
        idx,
        is_mismatch,
        error,
        error * unit as unit_error,
        case when error is not null then value_a * unit end as unit_a,
        case when error is not null then value_b * unit end as unit_b,
        case when abs(value_a) > pow(2, -52) then error / abs(value_a) end as rel_error,
        case when error is not null then greatest((value_a - floor_a) / span_a, pow(2, -23)) end as share_a,
        case when error is not null then greatest((value_b - floor_b) / span_b, pow(2, -23)) end as share_b
    from internal.element_pairs(chunks_name)
)

select
    run_id,
    tensor_id_a,
    tensor_id_b,
    count(error) as finite_count,
    count_if(is_mismatch)::bigint as mismatch_count,
    count_if(is_mismatch and error is null)::bigint as nonfinite_mismatch_count,
    min(case when is_mismatch then idx end) as first_mismatch_idx,
    max(error) as max_abs_error,
    arg_min(idx, (-error, idx)) filter (error is not null) as max_error_idx,
    max(rel_error) as max_rel_error,
    sum(unit_error) as sum_error,
    sum(rel_error) as sum_rel_error,
    sum(unit_error * unit_error) as sum_error_squares,
    sum(unit_a * unit_a) as sum_squares_a,
    sum(unit_b * unit_b) as sum_squares_b,
    sum(unit_a * unit_b) as sum_products,
    sum(share_a) as sum_shares_a,
    sum(share_b) as sum_shares_b,
    sum(share_b * ln(share_b / share_a)) as sum_surprise
from terms
group by all;
