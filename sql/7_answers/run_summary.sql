-- One row per run, with whether it is complete and what it holds. A count is also 0 if nothing was recorded, so check
-- `kinds` too. For example, a run with no logs has 0 faults.
--
-- series: The run's series.
-- started_at: When the run started.
-- is_complete: True if a file was recognised, no data was lost, and no job is missing or died.
-- files: How many input files it has, including skipped ones.
-- damaged_files: How many files lost some or all of their data. `problems` says why.
-- skipped_files: How many files have no known format.
-- size_bytes: The total size of the files, unpacked.
-- kinds: The formats that were recognised.
-- errors: How many problems lost data.
-- warnings: How many problems are warnings.
-- cases: How many cases have a result. The next five columns count them by the outcome of their last attempt.
-- passed: Cases that passed.
-- failed: Cases that failed.
-- errored: Cases whose setup or teardown failed, or during which the session died.
-- timed_out: Cases that the runner stopped.
-- skipped: Cases that were skipped, or failed as expected.
-- retried: Cases that took more than one attempt.
-- faults: How many faults it has, without echoes and stale faults.
-- tensors: How many tensors were recorded.
-- nonfinite_tensors: How many of them hold NaN or Inf.
-- jobs: How many jobs left files.
-- missing_jobs: How many jobs usually run, but left no file.
-- died_jobs: How many jobs did not end properly, or do not have their usual results or nodes.
create view run_summary as
with file_counts as (
    select
        run_id,
        count(*) as files,
        count(*) filter (status in ('partial', 'failed')) as damaged_files,
        count(*) filter (status = 'skipped') as skipped_files,
        sum(size_bytes)::bigint as size_bytes,
        list_sort(list(distinct kind) filter (kind is not null)) as kinds
    from files
    group by run_id
),

problem_counts as (
    select run_id, count(*) filter (severity = 'error') as errors, count(*) filter (severity = 'warning') as warnings
    from problems
    group by run_id
),

case_counts as (
    select
        run_id,
        count(*) as cases,
        count(*) filter (outcome = 'passed') as passed,
        count(*) filter (outcome = 'failed') as failed,
        count(*) filter (outcome = 'error') as errored,
        count(*) filter (outcome = 'timeout') as timed_out,
        count(*) filter (outcome = 'skipped') as skipped,
        count(*) filter (attempt > 1) as retried
    from cases
    where is_final
    group by run_id
),

fault_counts as (
    select run_id, count(*) as faults from faults where is_first and not is_stale group by run_id
),

job_counts as (
    select
        run_id,
        count(*) filter (outcome <> 'missing') as jobs,
        count(*) filter (outcome = 'missing') as missing_jobs,
        count(*) filter (detail is not null and outcome <> 'missing') as died_jobs
    from jobs
    group by run_id
),

tensor_counts as (
    select run_id, count(*) as tensors, count(*) filter (nan_count > 0 or inf_count > 0) as nonfinite_tensors
    from internal.stored_tensors
    group by run_id
)

select
    run_id,
    series,
    started_at,
    coalesce(len(list_filter(kinds, lambda kind: kind <> 'run_toml')) > 0 and damaged_files = 0, false)
        and coalesce(errors, 0) = 0 and coalesce(missing_jobs + died_jobs, 0) = 0 as is_complete,
    coalesce(files, 0) as files,
    coalesce(damaged_files, 0) as damaged_files,
    coalesce(skipped_files, 0) as skipped_files,
    coalesce(size_bytes, 0) as size_bytes,
    coalesce(kinds, []) as kinds,
    coalesce(errors, 0) as errors,
    coalesce(warnings, 0) as warnings,
    coalesce(cases, 0) as cases,
    coalesce(passed, 0) as passed,
    coalesce(failed, 0) as failed,
    coalesce(errored, 0) as errored,
    coalesce(timed_out, 0) as timed_out,
    coalesce(skipped, 0) as skipped,
    coalesce(retried, 0) as retried,
    coalesce(faults, 0) as faults,
    coalesce(tensors, 0) as tensors,
    coalesce(nonfinite_tensors, 0) as nonfinite_tensors,
    coalesce(jobs, 0) as jobs,
    coalesce(missing_jobs, 0) as missing_jobs,
    coalesce(died_jobs, 0) as died_jobs
from runs
left join job_counts using (run_id)
left join file_counts using (run_id)
left join problem_counts using (run_id)
left join case_counts using (run_id)
left join fault_counts using (run_id)
left join tensor_counts using (run_id);
