-- One row per machine that a job or a failure of the open runs names, with what it ran in `run`. Trouble comes first.
create macro internal.machines(run) as table
with placed as (select run_id, job, outcome, unnest(hosts) as host from jobs),
worked as (
    select host, list(job order by job) filter (run_id = run and job <> '') as jobs_in_this_run,
        count(*) as job_runs, count(*) filter (outcome = 'died') as died
    from placed
    group by host
),
failed as (
    select host, count(*) filter (is_root and not is_stale and not is_provoked) as failures
    from failures
    where host is not null
    group by host
),
doubted as (select host, count(*) as suspect_cards from card_health where is_suspect group by host)
select run as run_id, host, jobs_in_this_run, job_runs, died, coalesce(failures, 0) as failures, suspect_cards
from worked full join failed using (host) left join doubted using (host)
order by suspect_cards desc nulls last, died desc nulls last, failures desc, host;
