-- One row per operator execution that may have caused the difference between two runs. `run_a` is the reference. An
-- operator of `run_b` is listed if it added more error than its inputs and rounding explain. The most likely one of
-- each case comes first. There are no rows if rounding explains everything, or if the difference came in through an
-- input. `kdump diff` gives the same answer with less memory.
--
-- place: 1 for the most likely operator of its job and case, then 2, and so on.
-- is_proven: True if all its inputs had the same bits in both runs. For a collective, that includes the inputs of every
--   rank that sent data.
-- reason: Why it is a suspect, and what is missing to prove it.
-- cause: `made`; or `unknown` if it also read something that is not in the dumps.
-- added_error: The part of `difference` that is not explained. Null if only a checksum shows the difference.
-- excess: Its error, divided by the error that its inputs and rounding explain.
-- difference: How much its output differs, as in `tensor_diff`.
-- rank: The rank of the process in a distributed job.
-- step: The step of the training or serving loop.
-- module: The module that made the call, from msprobe's `construct.json`.
-- source_line: The line that made the call, from msprobe's `stack.json`.
-- tensor_key: The key of its worst output.
-- op_key: The id of this execution of the operator, as in `tensors`.
-- tensor_id_a: The `tensor_id` of that output in the reference.
-- tensor_id_b: The `tensor_id` of that output in the tested run.
create macro culprits(run_a, run_b) as table
with whole_diff as (from tensor_diff(run_a, run_b))

from internal.ranked_culprits('whole_diff', run_b);
