-- One row per run and job. A job that usually runs, but left no file, also has a row.
--
-- outcome: `passed`. `failed`: cases failed. `died`: it did not end properly. `missing`: it left no file. `unknown`:
--   its files show no result, or less than usual.
-- detail: Why it died, is missing or is unknown.
-- hosts: The machines that its own files show, or that are stated for it.
-- soc: Its chip model. If its machines differ, all are listed.
-- cann: Its CANN version. If its machines differ, all are listed.
-- url: Its web page at the CI service, from its `run.toml`. If there is none: the page of the run.
-- attempt: The last CI attempt that ran it, from 1.
-- shard_count: How many numbered shards it has.
-- cases: How many cases have a result.
-- failed_cases: How many cases failed in their last attempt.
-- source: The file that shows how it died.
-- line_no: The line in that file.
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
