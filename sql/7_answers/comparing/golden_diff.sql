-- One row per golden array and output of its run, job and case with the same name and slot. `add_golden_0.npy`,
-- `add_golden.npy`, `expected_add.npy` and `golden/add.npy` each pair with `add_output_0.npy`, `add.npy` and output 0
-- of the operator `add`, or else with `output_add.npy`. A plain `golden.npy` pairs with the only output or operator of
-- its case. A golden with no partner is `missing`.
--
-- tensor_key: Key of the output.
-- slot: Which output.
-- golden_source: File of the golden, which is the reference.
-- status: `identical` (the same bits), `close`, `different`, `missing`, `added` or `incomparable`.
-- reason: Why, in words; null if identical.
-- cosine_similarity: 1 if both are all zero or have one element; NaN if only one is all zero. Like the errors below, it
--   covers the places where both are finite, and is null if the values are not stored.
-- max_abs_error: Greatest absolute difference.
-- mean_abs_error: Mean absolute difference.
-- max_rel_error: Greatest difference relative to the reference; it counts as 0 where the reference is 0.
-- mean_rel_error: Mean of those relative differences.
-- accumulated_rel_error: Their sum.
-- rel_euclidean_distance: Norm of the difference over the norm of the reference; 0 if that is 0.
-- rms_error: Root mean square of the differences.
-- kl_divergence: Kullback-Leibler divergence from the reference, after each side is scaled to 0..1 and to a sum of 1.
-- mean_a: Mean of the reference.
-- mean_b: Mean of the tested tensor.
-- std_a: Population standard deviation of the reference.
-- std_b: That of the tested tensor.
-- mismatch_count: Elements beyond tolerance. The two parts of a complex element count apart.
-- nonfinite_mismatch_count: Those of them where either side is NaN or Inf. NaN matches NaN, and Inf the same Inf.
-- first_mismatch_idx: Row-major index of the first of them.
-- first_mismatch_at: Its coordinates.
-- max_error_at: Coordinates of the element with `max_abs_error`.
-- rtol: An element may differ by `atol + rtol * abs(reference)`.
-- atol: See `rtol`.
-- dtype: Type of the tested tensor.
-- shape: Its shape.
-- numel: Its elements.
-- tensor_id_a: The reference.
-- tensor_id_b: The tested tensor.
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
