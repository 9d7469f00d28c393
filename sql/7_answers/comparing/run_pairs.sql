-- One row per tensor of either run, beside its partner in the other if it has one.
create macro internal.run_pairs(run_a, run_b) as table
-- Only narrow rows go through the matching: there can be millions.
with run_sides as (
    select true as is_a, tensor_id, job, case_name, tensor_key, op_key, execution_no, dtype, checksum,
        coalesce(original_stem, regexp_replace(tensor_key, '#\d+$', '')) as original_stem
    from internal.comparables
    where run_id = run_a
    union all
    select false as is_a, tensor_id, job, case_name, tensor_key, op_key, execution_no, dtype, checksum,
        coalesce(original_stem, regexp_replace(tensor_key, '#\d+$', '')) as original_stem
    from internal.comparables
    where run_id = run_b
)

from internal.matched_pairs('run_sides', run_a, run_b);
