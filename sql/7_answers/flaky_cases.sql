-- One row per series, job and case that is flaky in its latest run. Flaky means that within the last
-- `settings.flaky_runs` runs it passed on a retry, or it kept changing between pass and fail. A case that broke and was
-- fixed is not flaky, even if it then broke again.
--
-- series: The series.
-- failures: How many of its `executions` failed.
-- executions: How many attempts it had in the whole series, including retries and CI reruns.
-- runs: In how many runs of the series it ran.
-- failed_runs: In how many runs its last attempt failed.
-- retry_passes: In how many runs it failed and then passed.
-- flips: How many times it changed between pass and fail from one run to the next.
-- failure_rate: The share of its runs with a failed attempt.
-- flaky_since_run_id: The first run after which it was known to be flaky.
-- last_failed_run_id: The latest run with a failed attempt.
-- last_outcome: Its outcome in its latest run.
--
-- @stored whole
create view flaky_cases as
select
    series,
    case_name,
    job,
    sum(failed_attempts)::bigint as failures,
    sum(attempts) filter (outcome <> 'skipped')::bigint as executions,
    count(*) filter (outcome <> 'skipped') as runs,
    count(*) filter (internal.is_failure(outcome)) as failed_runs,
    count(*) filter (passed_on_retry) as retry_passes,
    count(*) filter (status in ('broke', 'fixed')) as flips,
    count(*) filter (internal.is_failure(outcome) or passed_on_retry) / runs as failure_rate,
    arg_min(run_id, run_no) filter (is_flaky) as flaky_since_run_id,
    arg_max(run_id, run_no) filter (internal.is_failure(outcome) or passed_on_retry) as last_failed_run_id,
    arg_max(outcome, run_no) as last_outcome
from case_history
semi join (from case_history where is_flaky) using (series, job, case_name)
group by series, job, case_name
having arg_max(is_flaky, run_no);
