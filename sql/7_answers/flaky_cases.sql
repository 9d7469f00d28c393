-- One row per series, job and case that is flaky as of its latest run: within `settings.flaky_runs` it passed on retry,
-- or kept flipping. A case that broke and was fixed is not flaky, nor one that then broke again.
--
-- series: The series.
-- failures: Attempts that failed, out of `executions`.
-- executions: Attempts at it in the whole series, retries and CI reruns included.
-- runs: Runs in which it ran, of the whole series.
-- failed_runs: Those in which it failed for good.
-- retry_passes: Those in which it failed, then passed.
-- flips: Changes between passing and failing from one run to the next.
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
