-- One row per known issue and failed test that it is about, beside the test's result before.
-- `new_signatures`: those that it did not have when it failed the last time. Empty if it passed then.
-- `differs`: it fails otherwise than the entry says. An entry that says nothing stands for the failure before.
-- `is_muted`, `was_muted`: the entry covers this failure, and covered the one before.
--
-- @stored per step
-- @remembers internal.known_results: last(1 per issue_no, job, case_name)
create view internal.known_stories as
with compared as (
    select
        results.*, line, step,
        issues.case_name <> '' and issues.signature = '' and issues.message = '' as says_nothing,
        lag(run_id) over nights as previous_run_id,
        coalesce(lag(is_failed) over nights, false) as had_failed,
        coalesce(lag(fits and not has_expired) over nights, false) as was_muted,
        lag(signatures) over nights as old_signatures
    from internal.known_results as results
    join internal.timeline using (run_id)
    join internal.known_issues as issues using (issue_no)
    window nights as (partition by line, issue_no, results.job, results.case_name order by step)
)
select
    line, step, issue_no, job, case_name, message, signatures, has_expired, previous_run_id, had_failed, was_muted,
    if(had_failed and len(old_signatures) > 0, list_filter(signatures, lambda it: it not in old_signatures), [])
        as new_signatures,
    not fits or (says_nothing and len(new_signatures) > 0) as differs,
    not differs and not has_expired as is_muted
from compared
where is_failed;
