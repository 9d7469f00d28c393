-- One row per dated sighting of a failed launch. A firmware log spans days, so its line `is_decisive` only if no other
-- file shows the launch.
--
-- @stored per run
create view internal.fault_times as
select
    run_id, started_at, fault_id, seen.pid, seen.logged_at, stream_id, task_id,
    origins = ['firmware'] or seen.origin <> 'firmware' as is_decisive
from (select run_id, fault_id, stream_id, task_id, origins, unnest(sightings) as seen from internal.failed_launches)
join runs using (run_id)
where seen.logged_at is not null;
