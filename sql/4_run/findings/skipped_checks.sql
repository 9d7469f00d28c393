-- One row per fault and finding that could be neither shown nor ruled out, for lack of data. These blame nothing.
--
-- fault_id: The fault; joins to `faults`.
-- finding: The finding that was not checked.
-- missing: What was not recorded.
-- remedy: How to record it.
-- detail: Both, in a sentence.
create view skipped_checks as
with every_fault as materialized (from internal.fault_context(null))
from internal.all_skipped_checks('every_fault');
