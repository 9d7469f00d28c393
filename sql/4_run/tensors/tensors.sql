-- One row per tensor, from any kind of file. Shape, statistics and digest describe the logical tensor, without padding.
--
-- tensor_key: A name that is the same in every run, such as `net/step0/layer3_conv1/output0#0`. Use it to find the same
--   tensor in another run. It is unique within a run, job and case.
-- op_key: The same for all tensors of one execution of an operator, or of one block of a kernel.
-- execution_no: Its position in the order of execution within its run, job and case, from 1. An operator's inputs come
--   before its outputs.
-- is_leftover: True for memory that was not filled yet, such as a receive buffer. Its values mean nothing.
-- is_result: True for a real input or output. False for memory that was not filled yet, scratch memory, tiling data,
--   goldens and exception dumps. Also false if a rerun replaced its attempt, or if it is a send buffer that is listed
--   again as an output.
create view tensors as
select * exclude (
    scope, occurrence, original_stem, old_attempt, is_echo, bears_flag, is_about_to_be_masked, has_hidden_inputs,
    exchange_key, saved_inputs, blind_spot, work_key
)
from internal.keyed_tensors;
