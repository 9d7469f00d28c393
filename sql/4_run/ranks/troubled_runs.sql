-- One row per run in which communication may have failed. Most runs have none, and are spared the search for a rank.
--
-- @stored per run
create view internal.troubled_runs as
select run_id
from comm_events
left join (
    select run_id, bool_or(is_wait or kind = 'communication') as has_wait, true as has_failure
    from internal.failure_reports
    where kind <> 'other' and not is_provoked and not is_stale
    group by run_id
) using (run_id)
group by run_id
having bool_or(
    case
        when event = 'member' then has_failure
        when event = 'process' then has_wait
        else event not in (
            'group_root', 'address', 'nic', 'tls', 'connect_limit', 'exec_limit', 'start', 'resumed', 'stopped'
        )
    end
);
