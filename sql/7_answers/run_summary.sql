-- One row per run: whether it all loaded, and what it holds. A count is 0 where nothing was recorded, so read it
-- beside `kinds`: a run with no logs has no faults.
--
-- series: The run's series.
-- started_at: When the run began.
-- is_complete: Some file was recognised, no data was lost, and no job is missing or died.
-- files: Input files, skipped or not.
-- damaged_files: Those that lost some or all of their data; `problems` says why.
-- skipped_files: Those in no known format.
-- size_bytes: Size of them all, unpacked.
-- kinds: The formats that were recognised.
-- errors: Problems that lost data.
-- warnings: Problems that leave a doubt.
-- cases: Cases with a test result. The next five count them by the outcome of their last attempt.
-- passed: Cases that passed.
-- failed: Cases that failed.
-- errored: Cases whose setup or teardown failed, or during which the session died.
-- timed_out: Cases that the runner stopped.
-- skipped: Cases that were skipped, or failed as expected.
-- retried: Cases that took more than one attempt.
-- faults: Device faults of this run, without echoes and stale ones.
-- tensors: Tensors recorded.
-- nonfinite_tensors: Those that hold NaN or Inf.
-- jobs: Jobs that came.
-- missing_jobs: Usual jobs that did not.
-- died_jobs: Jobs that did not end properly, or lack their usual results or nodes.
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
