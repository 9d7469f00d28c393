-- The rows of `internal.grouped_regressions`, each with the known issues that mute it, and the words of the first.
-- A test's failure is muted with its cause, and the other way round. An entry that names a case mutes no lost job.
create view internal.with_known_issues as
with worse as materialized (
    select worse.*, run_id, row_number() over () as row_no
    from internal.grouped_regressions as worse join internal.timeline using (line, step)
),
stories as (select line, step, issue_no, job, case_name, is_muted, new_signatures from internal.known_stories),
muted as (
    select row_no, list(issues.issue_no) as known_issue_nos, arg_min(known_as, issues.issue_no) as known_as
    from worse
    join internal.dated_issues as issues using (run_id)
    left join stories
        on (stories.line, stories.step, stories.issue_no) = (worse.line, worse.step, issues.issue_no)
        and (stories.job, stories.case_name) = (coalesce(worse.job, ''), worse.case_name)
    where not issues.has_expired and case
        when worse.kind = 'case_failed' then is_muted
        when worse.kind = 'not_as_known' or (starts_with(worse.kind, 'job_') and issues.case_name <> '') then false
        else (issues.kind in ('', worse.kind) or (issues.kind, worse.kind) = ('case_failed', 'new_failure'))
            and internal.fits(lower(coalesce(worse.job, '')), issues.job)
            and internal.fits_signature(worse.signature, issues.signature)
            and (is_muted is not null or internal.fits_case(worse.case_name, issues.case_name))
            and case
                when issues.message <> '' and internal.fits_message(worse.detail, issues.message) then true
                when list_contains(new_signatures, worse.signature) and issues.signature = '' then false
                else issues.message = '' or (is_muted and worse.signature is not null)
            end
    end
    group by row_no
)
select worse.* exclude (row_no, run_id), known_issue_nos, known_as from worse left join muted using (row_no);
