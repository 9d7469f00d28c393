-- For a pinned run: each case of a job that its baseline's series lacks, with the job there whose history it is judged
-- by. That job ran the same test on the same SoC. Of several, one in which the test fails already counts first.
--
-- @stored per step
-- @remembers internal.case_runs: last(1 per job, case_name, ran)
-- @remembers internal.job_results: last(1 per job)
create view internal.stand_ins as
with steps as materialized (
    from internal.timeline where line = 'pinned'
),

jobs_seen as (
    select line, job, is_pinned, arg_max_null(soc, step) as soc
    from internal.job_results join steps using (run_id)
    group by all
),

cases_seen as materialized (
    select
        line, job, case_name, is_pinned, soc,
        max(step) as step, arg_max(is_failed, step) as is_failed
    from internal.case_runs join steps using (run_id) join jobs_seen using (line, job, is_pinned)
    where ran
    group by all
),

matched as (
    select line, own.step, own.job, case_name, other.job as history_job
    from (from cases_seen anti join (from jobs_seen where not is_pinned) using (line, job) where is_pinned) as own
    join (from cases_seen where not is_pinned) as other using (line, case_name)
    where case_name <> '' and internal.same_soc(own.soc, other.soc)
    qualify row_number() over (
        partition by line, own.job, case_name
        order by own.soc is distinct from other.soc, other.step desc, not other.is_failed, other.job
    ) = 1
)

from matched
union all
select line, step, job, '', history_job
from matched
group by line, step, job, history_job
qualify row_number() over (partition by line, job order by count(*) desc, history_job) = 1;
