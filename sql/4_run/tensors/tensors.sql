-- One row per tensor, of any origin. Shape, statistics and digest describe the logical tensor, without padding.
--
-- tensor_key: Names the same tensor in another run of the case, and is unique in its run and case.
-- op_key: Equal for the tensors of one execution of one operator, or of one block of a kernel.
-- execution_no: Place among the tensors of its run and case, from 1. An operator's inputs come before its outputs.
create view tensors as
select * exclude (original_stem) from internal.keyed_tensors;
