-- One row per known issue and test result that it is about: any result of a case that it names, and any failed one
-- that it fits.
-- `fits`: the test failed with the entry's message and signature, if it gives them. The signature may be that of
--   the failure from which its own followed.
-- `signatures`: of the test's own failures.
--
-- @stored per run
create view internal.known_results as
with causes as (
    select
        run_id, job, case_name,
        coalesce(list(distinct signature order by signature) filter (is_root), []) as signatures,
        list_distinct(list(signature) || list(root_signature)) as all_signatures,
        list(distinct summary) as summaries,
        bool_or(fault_id is not null) as has_fault
    from failures
    left join (select failure_id as root_failure_id, signature as root_signature from failures) using (root_failure_id)
    where not is_stale and not is_provoked
    group by all
),
results as (
    select
        run_id, job, case_name, test_id, message, internal.is_failure(outcome) as is_failed,
        signatures, all_signatures, summaries, has_fault
    from cases left join causes using (run_id, job, case_name)
    where is_final and outcome <> 'skipped'
)
select
    results.run_id, issue_no, results.job, results.case_name, results.message, is_failed, has_expired,
    coalesce(signatures, []) as signatures,
    is_failed
        and (issues.kind not in ('new_fault', 'fault_back') or has_fault is true)
        and list_bool_or([internal.fits_signature(it, issues.signature) for it in coalesce(all_signatures, [null])])
        and list_bool_or([internal.fits_message(it, issues.message) for it in list_append(summaries, results.message)])
        as fits
from results
join internal.dated_issues as issues using (run_id)
where issues.kind in ('', 'case_failed', 'new_failure', 'new_fault', 'fault_back')
    and if(issues.case_name = '', is_failed and fits, true)
    and internal.fits(lower(results.job), issues.job)
    and (internal.fits_case(results.case_name, issues.case_name) or internal.fits_case(test_id, issues.case_name));
