-- One row per golden and the output that it is compared with. A golden is a file of expected values. It pairs with an
-- output of the same run, job and case that has the same name and slot. For example, `add_golden_0.npy`,
-- `add_golden.npy`, `expected_add.npy` and `golden/add.npy` are goldens for `add`. Each pairs with `add_output_0.npy`,
-- `add.npy` and output 0 of the operator `add`. If there is none of those, it pairs with `output_add.npy`. A plain
-- `golden.npy` pairs with the only output or operator of its case. A golden with no output is `missing`.
--
-- tensor_key: Key of the output.
-- slot: Which output of the operator it is.
-- golden_source: File of the golden, which is the reference.
-- status: `identical` (the same bits), `close` (within tolerance), `different`, `missing` (only the reference has it),
--   `added` (only the tested side has it) or `incomparable`.
-- reason: The reason for `status`, in words. Null if the two are identical.
-- cosine_similarity: The cosine similarity. It is 1 if both tensors are all zero or have one element. It is NaN if only
--   one is all zero. This column and the errors below use only the elements that are finite on both sides. They are
--   null if the values are not stored.
-- max_abs_error: The largest absolute difference.
-- mean_abs_error: Mean absolute difference.
-- max_rel_error: The largest relative difference: the difference divided by the reference. Where the reference is 0, it
--   counts as 0.
-- mean_rel_error: The mean of the relative differences.
-- accumulated_rel_error: The sum of the relative differences.
-- rel_euclidean_distance: The norm of the difference, divided by the norm of the reference. It is 0 if the reference is
--   all zero.
-- rms_error: Root mean square of the differences.
-- kl_divergence: The Kullback-Leibler divergence from the reference. First each side is scaled to the range 0 to 1, and
--   then to a sum of 1.
-- mean_a: Mean of the reference.
-- mean_b: Mean of the tested tensor.
-- std_a: Population standard deviation of the reference.
-- std_b: Population standard deviation of the tested tensor.
-- mismatch_count: How many elements differ by more than the tolerance. A complex element counts as two.
-- nonfinite_mismatch_count: How many of those are NaN or Inf on one side or both. NaN is equal to NaN, and Inf is equal
--   to Inf of the same sign.
-- first_mismatch_idx: The row-major index of the first element that differs by more than the tolerance.
-- first_mismatch_at: The coordinates of that element.
-- max_error_at: Coordinates of the element with `max_abs_error`.
-- rtol: The relative tolerance. An element may differ by `atol + rtol * abs(reference)`.
-- atol: The absolute tolerance. See `rtol`.
-- dtype: Type of the tested tensor.
-- shape: Its shape.
-- numel: How many elements it has.
-- tensor_id_a: The `tensor_id` of the reference.
-- tensor_id_b: The `tensor_id` of the tested tensor.
create view golden_diff as
-- Nothing is materialised, so that a filter on the run reaches the values.
with named_pairs as not materialized (from internal.golden_pairs),

golden_terms as not materialized (from internal.with_terms('named_pairs')),

golden_chunks as not materialized (from internal.pair_chunks('golden_terms')),

golden_sums as (from internal.error_sums('golden_chunks'))

select
    run_id, case_name, tensor_key, op_type, op_name, slot, status, reason,
    unnest(metrics),
    b.dtype, b.shape, b.numel, source, golden_source,
    a.tensor_id as tensor_id_a,
    b.tensor_id as tensor_id_b,
    job,
    internal.coordinates(metrics.first_mismatch_idx, b.shape) as first_mismatch_at,
    internal.coordinates(if(metrics.max_abs_error > 0, max_error_idx, null), b.shape) as max_error_at
from internal.verdicts('golden_terms', 'golden_sums');
