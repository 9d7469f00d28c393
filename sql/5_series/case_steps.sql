-- `internal.case_runs` on the timeline. A pinned run's job that has no history of its own is lent one.
create view internal.case_steps as
with own_steps as not materialized (from internal.case_runs join internal.timeline using (run_id)),
lenders as (from internal.stand_ins)
from internal.with_lent_history('own_steps', 'lenders');
