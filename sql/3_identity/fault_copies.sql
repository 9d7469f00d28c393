-- One row per failed launch that an earlier run, of any series, has stored too. Ids and kernels recur with a bug. The
-- time of a line, to the microsecond, only recurs with the line itself.
--
-- @stored whole
-- @remembers internal.fault_times: true
create view internal.fault_copies as
select run_id, fault_id, min(first_run_id) as first_run_id
from (
    select
        run_id, fault_id, is_decisive,
        first(run_id) over (partition by pid, logged_at, stream_id, task_id order by started_at nulls first, run_id)
            as first_run_id
    from internal.fault_times
)
where first_run_id <> run_id and is_decisive
group by all;
