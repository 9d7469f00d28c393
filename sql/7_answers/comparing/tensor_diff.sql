-- One row per tensor, comparing `run_b` with the reference `run_a`. A tensor that only one of the runs has also gets a
-- row. Tensors pair by job, case and `tensor_key`. The outputs of fused operators pair by their original names. This
-- macro holds one side of all differing tensors in memory. `kdump diff --format csv` gives the same rows with much less
-- memory.
--
-- tensor_key: The tensor's key in `run_b`. If the tensor is missing there: its key in `run_a`.
-- role: `input`, `output`, `workspace`, `buffer` or `tiling`. Null for a tensor from a kernel dump.
-- slot: Its position among the operator's tensors with the same `role`.
-- cause: `made`: the operator's inputs do not explain the difference. `received`: they do. `unknown`: the operator also
--   read something that is not in the dumps. Null: its inputs were not recorded.
-- cause_reason: The reason for `cause`, in words.
-- is_proven: True if the operator's inputs had the same bits in both runs, and its output did not. For a collective,
--   that includes the inputs of every rank that sent data.
-- sender_ranks: For the output of a collective: the ranks that sent different data in the two runs.
-- difference: How large the difference is; 0.2 means 20%. It is the larger of two ratios: the largest error divided by
--   the largest absolute value, and the norm of the errors divided by the larger norm. It is 1 for a change from zero,
--   a change of shape, or a new NaN. Without stored values, it is the smallest difference that the statistics prove, or
--   null if they show none.
-- excess: Its error, divided by the error that rounding and the operator's inputs explain. From 1 up, the operator is a
--   suspect. An input is measured against all tensors before it.
-- rank: The rank of the process in a distributed job.
-- step: The step of the training or serving loop.
-- argument: Its place in a call that msprobe recorded, such as `output.0`.
-- inputs_equal: True if the operator's inputs had the same values in both runs. Null if that is unknown.
-- peak_error: `max_abs_error`, divided by the largest absolute value in the reference.
-- op_key: The id of this execution of the operator, as in `tensors`.
-- op_name_a: The operator's name in `run_a`. Fusion may have given it another name.
-- execution_no: Its position in the order of execution in `run_b`.
-- is_result: True for a real input or output. See `tensors.is_result`.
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
