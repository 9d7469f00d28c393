-- `internal.judgements` of one run against a baseline.
--
-- @timeline internal.pinned_timeline(pinned_run_id, pinned_baseline_id)
create macro internal.judgements_against(pinned_run_id, pinned_baseline_id) as table
from internal.judgements;
