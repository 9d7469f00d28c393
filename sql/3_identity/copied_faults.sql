-- The rows of `internal.fault_copies` that concern a run, so that tonight's leave other runs as they were.
--
-- @stored per run
create view internal.copied_faults as
from internal.fault_copies semi join runs using (run_id);
