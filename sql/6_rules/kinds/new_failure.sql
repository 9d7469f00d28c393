-- A root failure, other than an AI Core fault, that the job's last run did not have.
--
-- @adds to internal.worse
-- @order 22
-- @title Failure
-- @evidence internal.failure_evidence
-- @bars Failures with this signature
-- @absent zero
create view internal.new_failure as
select
    line, step, 'new_failure' as kind, job, case_name, signature as subject, signature,
    concat(
        summary,
        if(case_count > 1, format('; in {} cases', case_count), null),
        case
            when reported_run_id <> since_run_id then '; comes and goes'
            when first_run_id <> since_run_id then '; first seen in ' || first_run_id
        end,
        if(is_last_good_unexamined, '; may be older: an older kdump loaded the run before, and did not look', null)
    ) as detail,
    last_good_run_id as baseline_run_id,
    reported_run_id as since_run_id
from internal.failure_states
where status <> 'fixed' and reported_run_id is not null;
