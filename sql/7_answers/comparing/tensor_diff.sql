-- One row per tensor of `run_b`, beside the same tensor of the reference `run_a`, and one per tensor that only `run_a`
-- has. Tensors pair by job, case and `tensor_key`, and outputs of fused operators by their original names.
-- It holds one side of the tensors that differ in memory; `kdump diff --format csv` gives the same rows without that.
--
-- tensor_key: Its key in `run_b`; in `run_a` if it is missing.
-- role: `input`, `output`, `workspace`, `buffer` or `tiling`; null for what a kernel dumped.
-- slot: Position among the tensors of that role.
-- cause: `made` if the inputs of its operator do not explain the difference, `received` if they do; `unknown` if the
--   operator also read something that the dumps do not show; null if its inputs were not recorded.
-- cause_reason: Why, in words.
-- is_proven: Its operator made the difference from inputs with the same bits, on every rank that sent it data.
-- sender_ranks: For what a collective delivered: the ranks whose send buffers differ.
-- difference: The greater of two shares: the greatest error over the greatest magnitude, and the norm of the errors
--   over the greater norm. It is 1 for a change from zero, of shape or to NaN. Without values it is the least that the
--   statistics prove, and null if they show none.
-- excess: Its error as a multiple of what rounding and its operator's inputs explain; for an input, all before it.
-- rank: Rank of a distributed job.
-- step: Iteration.
-- argument: Its place in a call that msprobe recorded, such as `output.0`.
-- inputs_equal: The inputs of its operator had the same values in both runs; null if that is unknown.
-- peak_error: `max_abs_error` as a share of the largest magnitude in the reference.
-- op_key: The execution of its operator.
-- op_name_a: Its operator in `run_a`, which fusion may have named differently.
-- execution_no: Place in execution order in `run_b`.
-- is_result: It is something that the run computed or was fed: see `tensors.is_result`.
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
create macro tensor_diff(run_a, run_b) as table
with diff_pairs as (from internal.run_pairs(run_a, run_b)),

diff_terms as materialized (from internal.with_terms('diff_pairs')),

-- Passing through one row makes DuckDB expect few, so it looks values up by chunk and never holds the whole table.
diff_chunks as (
    select unnest(chunk) from (select unnest(list(wanted)) as chunk from internal.pair_chunks('diff_terms') as wanted)
),

diff_sums as (from internal.error_sums('diff_chunks')),

diff_verdicts as (from internal.verdicts('diff_terms', 'diff_sums'))

from internal.attributed('diff_verdicts');
