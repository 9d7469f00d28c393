-- One row per chunk of each pair in the table `termed_name` (`internal.with_terms`) whose elements must be compared.
-- `floor` and `span` map a side's values to 0..1 for the Kullback-Leibler divergence; constant values stay as they are.
create macro internal.pair_chunks(termed_name) as table
select
    run_id,
    a.run_id as run_id_a,
    a.tensor_id as tensor_id_a,
    b.tensor_id as tensor_id_b,
    a.dtype as dtype_a,
    b.dtype as dtype_b,
    rtol,
    atol,
    unit,
    if(a.max_value > a.min_value, a.min_value, 0) as floor_a,
    if(a.max_value > a.min_value, a.max_value - a.min_value, 1) as span_a,
    if(b.max_value > b.min_value, b.min_value, 0) as floor_b,
    if(b.max_value > b.min_value, b.max_value - b.min_value, 1) as span_b,
    unnest(range(0, a.numel, 16384)) as first_idx,
    least(a.numel - first_idx, 16384) as numel
from query_table(termed_name)
where needs_values;
