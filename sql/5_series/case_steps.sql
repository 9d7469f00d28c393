-- `internal.case_runs` on the timeline.
create view internal.case_steps as
from internal.case_runs join internal.timeline using (run_id);
