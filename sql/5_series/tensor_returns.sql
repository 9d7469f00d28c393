-- One row per move of a tensor that goes back to where the last one came from, or to where the last burst of moves did.
create view internal.tensor_returns as
select line, step, job, case_name, tensor_key, true as goes_back
from (
    select
        *,
        last_value(previous) over earlier as last_origin,
        last_value(if(follows_move, null, previous) ignore nulls) over earlier as burst_origin
    from internal.tensor_distances cross join settings
    where distance > 1
    window earlier as (
        partition by line, job, case_name, tensor_key, nonfinite order by step
        range between history_runs * 2 preceding and 1 preceding
    )
)
where least(internal.tensor_distance(figures, last_origin), internal.tensor_distance(figures, burst_origin)) <= 1;
