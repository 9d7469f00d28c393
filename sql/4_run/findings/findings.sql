-- One row per fault and cause that the evidence supports. A check that lacked its data is in `skipped_checks`.
--
-- fault_id: The fault; joins to `faults`.
-- finding: `kernel_assert`, `address_out_of_range`, `use_after_free`, `gm_out_of_bounds`, `code_overwritten`,
--   `args_overwritten`, `bad_tensor_address`, `missing_memset`, `atomic_overflow`, `nonfinite_input`, `timeout` or
--   `hardware`.
-- confidence: `certain`, `likely` or `possible`.
-- finding_no: From 1, for the finding that best explains the fault.
-- detail: What was found, in a sentence.
-- evidence: The lines that show it; `source` and `line_no` are those of the first.
-- next_step: What to try.
create view findings as
with every_fault as materialized (from internal.fault_context(null))
from internal.all_findings('every_fault');
