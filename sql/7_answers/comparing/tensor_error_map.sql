-- One row per cell of a grid over two tensors, to show where they differ. `reference_id` and `tested_id` are values of
-- `tensor_id`. The last axis gives the columns, and all other axes give the rows. A tensor with one axis is cut into
-- rows. The result is empty if the two cannot be compared.
--
-- first_row: First row of the tensor in this cell.
-- last_row: Last row.
-- first_column: First column.
-- last_column: Last column.
-- max_abs_error: The largest difference between finite values.
-- mean_abs_error: Mean difference between finite values.
-- mismatch_count: How many elements differ by more than the tolerance.
-- nonfinite_mismatch_count: How many of those are NaN or Inf on one side or both.
-- element_count: How many elements the cell has.
create macro tensor_error_map(reference_id, tested_id, max_rows := 32, max_columns := 32) as table
with map_pair as (
    select tested.run_id, 'output' as role, reference.facts as a, tested.facts as b
    from (from internal.comparables where tensor_id = reference_id) as reference
    cross join (from internal.comparables where tensor_id = tested_id) as tested
),

-- Equal tensors get their grid of zeros too.
map_terms as (
    select * replace (obstacle is null and not is_raw as needs_values) from internal.with_terms('map_pair')
),

map_chunks as materialized (from internal.pair_chunks('map_terms')),

grid as (
    select
        if(len(b.shape) > 1 and b.shape[-1] > 1, b.shape[-1], 1 << ceil(log2(greatest(b.numel, 1)) / 2)::int) as width,
        ceil(ceil(b.numel / width) / greatest(max_rows, 1))::bigint as cell_height,
        ceil(width / greatest(max_columns, 1))::bigint as cell_width
    from map_pair
)

select
    min(idx // width) as first_row,
    max(idx // width) as last_row,
    min(idx % width) as first_column,
    max(idx % width) as last_column,
    max(error) as max_abs_error,
    avg(error) as mean_abs_error,
    count_if(is_mismatch)::bigint as mismatch_count,
    count_if(is_mismatch and error is null)::bigint as nonfinite_mismatch_count,
    count(*) as element_count
from internal.element_pairs('map_chunks')
cross join grid
group by idx // width // cell_height, idx % width // cell_width
order by first_row, first_column;
