-- One row per run and job that came, or that is usual and did not come.
--
-- outcome: `passed`; `failed`, if tests failed; `died`, if it did not end properly; `missing`; or `unknown`, if its
--   files show no result, or not all that it usually has.
-- detail: Why it died, is missing or is unknown.
-- hosts: The machines that its own files show, or that are stated for it.
-- soc: Its chip model. If its machines differ, all are listed.
-- cann: Its CANN version, in the same way.
-- url: Its page at the CI service, from its `run.toml`; else that of its run.
-- attempt: The last CI attempt that ran it, from 1.
-- shard_count: Its numbered shards.
-- cases: Cases with a test result.
-- failed_cases: Those whose last attempt failed.
-- source: The file that shows how it died.
-- line_no: The line there.
create view jobs as
with troubles as (
    select run_id, job, kind, detail
    from (from internal.job_died union all by name from internal.job_missing)
    join internal.timeline using (line, step)
)

select
    run_id,
    job,
    case
        when came.outcome is null then 'missing'
        when kind = 'job_died' and came.outcome = 'passed' then 'unknown'
        else came.outcome
    end as outcome,
    coalesce(came.detail, troubles.detail) as detail,
    coalesce(hosts, []) as hosts,
    soc,
    cann,
    coalesce(url, run_url) as url,
    attempt,
    shard_count,
    cases,
    failed_cases,
    source,
    line_no
from internal.job_results as came full join troubles using (run_id, job)
left join (select run_id, url as run_url from runs) using (run_id);
