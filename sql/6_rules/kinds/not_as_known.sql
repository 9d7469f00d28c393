-- A case that a known issue names, and that fails otherwise than the entry says; or a failure whose entry has just
-- expired. Against a baseline, a case that fails there in the same way is not one.
--
-- @adds to internal.worse
-- @order 72
-- @title Not as its known issue says
-- @evidence internal.case_evidence
-- @bars Failed attempts
create view internal.not_as_known as
with uncovered as (
    select
        stories.*, run_id, is_pinned, issues.known_as, issues.last_day,
        issues.message <> '' or issues.signature <> '' as says_how
    from internal.known_stories as stories
    join internal.timeline using (line, step)
    join internal.known_issues as issues using (issue_no)
    qualify not bool_or(is_muted) over (partition by line, step, stories.job, stories.case_name)
)
select
    line, step, 'not_as_known' as kind, job, case_name,
    if(has_expired, 'expired', 'fails differently') as subject,
    concat(
        case
            when has_expired then 'still fails, and its known issue ended on ' || last_day
            when says_how then 'fails in another way than its known issue says'
            else 'fails in another way than before, and its known issue gives no message'
        end,
        ' (', known_as, ')',
        ': ' || nullif(left(split_part(trim(message, chr(10) || ' '), chr(10), 1), 120), '')
    ) as detail,
    previous_run_id as baseline_run_id,
    run_id as since_run_id
from uncovered
where if(has_expired, was_muted, differs) and not (is_pinned and had_failed and len(new_signatures) = 0)
qualify row_number() over (partition by line, step, job, case_name order by has_expired, issue_no) = 1;
