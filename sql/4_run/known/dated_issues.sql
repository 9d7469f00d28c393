-- Each known issue in each run. `has_expired`: the run is of a later day than the entry's `until`. A run with no date
-- is taken to be of today.
create view internal.dated_issues as
with days as (
    select run_id, internal.local_time(started_at, tz)::date as run_day from runs
)
select run_id, issues.*, coalesce(run_day > last_day, is_past) as has_expired
from days cross join internal.known_issues as issues;
