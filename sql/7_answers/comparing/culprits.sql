-- One row per execution of an operator in `run_b` that added more error against the reference `run_a` than its inputs
-- and rounding explain, the likeliest culprit of each case first. No rows if rounding explains all, or if the
-- difference came in through an input. `kdump diff` gives the same in less memory.
--
-- place: Its place in its job and case, from 1.
-- is_proven: All that it read had the same bits in both runs, on every rank that sent it data.
-- reason: Why it is blamed, and what is missing to prove it.
-- cause: `made`, or `unknown` if it read something that the dumps do not show.
-- added_error: The part of `difference` that is not explained; null if only a checksum shows the difference.
-- excess: Its error as a multiple of what is explained.
-- difference: Size of its output's difference, as in `tensor_diff`.
-- rank: Rank of a distributed job.
-- step: Iteration.
-- module: The module that made the call, from msprobe's `construct.json`.
-- source_line: The line that made the call, from msprobe's `stack.json`.
-- tensor_key: Its worst output.
-- op_key: The execution of the operator.
-- tensor_id_a: That output in the reference.
-- tensor_id_b: That output in the tested run.
create macro culprits(run_a, run_b) as table
with whole_diff as (from tensor_diff(run_a, run_b))

from internal.ranked_culprits('whole_diff', run_b);
