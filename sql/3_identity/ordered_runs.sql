-- `runs`, with `run_no`: its place in its series, from 1. Runs with no start time come first, by name.
--
-- @stored whole
create view internal.ordered_runs as
select *, row_number() over (partition by series order by started_at nulls first, internal.name_order(run_id)) as run_no
from runs;
