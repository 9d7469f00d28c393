-- One row per run and case, with the one word that a cell of the grid shows: `failed`, `faulted`, `retried`, `passed`,
-- `skipped`, or `ran` where files exist but no outcome. A job as a whole has a row only if it stands for something.
create view internal.case_states as
select
    run_id,
    job,
    case_name,
    case
        when has_fault then 'faulted'
        when is_failed or case_name = '' and job_outcome = 'died' then 'failed'
        when outcome = 'passed' and failed_attempts > 0 then 'retried'
        else coalesce(outcome, 'ran')
    end as state
from internal.case_runs
left join (select run_id, job, count(*) as row_count from internal.case_runs group by all) using (run_id, job)
where case_name <> '' or has_fault or job_outcome = 'died' or row_count = 1 and job_outcome is not null;
