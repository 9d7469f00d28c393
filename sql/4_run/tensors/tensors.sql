-- One row per tensor, of any origin. Shape, statistics and digest describe the logical tensor, without padding.
--
-- tensor_key: Names the same tensor in another run of the job and case, and is unique in its run, job and case.
-- op_key: Equal for the tensors of one execution of one operator, or of one block of a kernel.
-- execution_no: Place among the tensors of its run, job and case, from 1. An operator's inputs come before its outputs.
-- is_leftover: It is memory that nothing had filled yet, such as a receive buffer. Its values mean nothing.
-- is_result: It is something that the run computed or was fed: no leftover or scratch memory, tiling, golden or
--   exception dump, nothing of an attempt that a rerun replaced, and no send buffer listed again as an output.
create view tensors as
select * exclude (
    scope, occurrence, original_stem, old_attempt, is_echo, bears_flag, is_about_to_be_masked, has_hidden_inputs,
    exchange_key, saved_inputs, blind_spot, work_key
)
from internal.keyed_tensors;
