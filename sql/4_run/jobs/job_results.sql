-- One row per job that came, with what this run alone tells of it. What lies outside every job is the job '', if it
-- holds results or a console, or the run has no other job.
-- `has_results`: a test ran, or a benchmark. `unnamed_failures`: failures that totals count, where no test is named.
--
-- @stored per run
create view internal.job_results as
with of_files as (
    select
        run_id, job,
        max(coalesce(ci_attempt, 1)) as attempt,
        bool_or(kind in ('benchmark', 'metrics_table')) as has_metrics
    from files
    group by all
),

of_scopes as (
    select
        run_id, job,
        count(distinct shard) as shard_count,
        count(distinct node) filter (internal.is_numbered_node(node)) as node_count
    from internal.file_scopes
    where not is_superseded
    group by all
),

of_cases as (
    select
        run_id, job,
        count(*) as cases,
        count(*) filter (internal.is_failure(outcome)) as failed_cases,
        count(*) filter (outcome = 'skipped') as skipped_cases
    from internal.case_results
    group by all
),

of_endings as (
    select
        run_id, job,
        bool_or(not is_stated) as has_console,
        bool_or(ending = 'result') as ended_well,
        bool_and(ending = 'skipped') as was_skipped,
        max(failed_tests) as counted_failures
    from internal.job_endings
    group by all
),

of_facts as (
    select
        run_id, job,
        any_value(items) filter (fact = 'host') as hosts,
        any_value(value) filter (fact = 'soc') as soc,
        any_value(value) filter (fact = 'cann') as cann,
        any_value(value) filter (fact = 'commit') as commit_sha,
        any_value(items[1]) filter (fact = 'url') as url
    from internal.job_facts
    group by all
),

-- A failure that was retried, or that another job reports, is named.
named_failures as (select distinct run_id, job from internal.case_results where failed_attempts > 0),

gathered as (
    select
        * exclude (cases, failed_cases, skipped_cases),
        coalesce(cases, 0) as cases,
        coalesce(failed_cases, 0) as failed_cases,
        coalesce(skipped_cases, 0) as skipped_cases,
        if(is_named, 0, coalesce(counted_failures, 0)) as unnamed_failures,
        coalesce(of_cases.cases > of_cases.skipped_cases, false) or has_metrics is true or is_terse is true
            as has_results
    from of_files
    left join of_scopes using (run_id, job)
    left join of_cases using (run_id, job)
    left join of_endings using (run_id, job)
    left join of_facts using (run_id, job)
    left join internal.job_deaths using (run_id, job)
    left join (select *, true as is_terse from internal.terse_jobs) using (run_id, job)
    left join (
        select distinct run_id, unnest([job, '']) as job, true as is_named from named_failures
    ) using (run_id, job)
    qualify job <> '' or has_results or of_cases.cases > 0 or has_console or count(*) over (partition by run_id) = 1
)

select
    run_id,
    job,
    case
        when ending is not null then 'died'
        when failed_cases + unnamed_failures > 0 then 'failed'
        when has_results or cases > 0 or ended_well then 'passed'
        else 'unknown'
    end as outcome,
    ending, detail, source, line_no,
    coalesce(hosts, []) as hosts, soc, cann, commit_sha,
    coalesce(url, run_url) as url,
    attempt, shard_count, node_count, cases, failed_cases, skipped_cases, unnamed_failures, has_results,
    is_terse is true and cases = failed_cases + skipped_cases as names_no_passes
from gathered
left join (select run_id, url as run_url from of_facts where job = '') using (run_id)
where was_skipped is not true or has_results;
