-- A signature that its job has never had.
--
-- @adds to internal.worse
-- @order 10
-- @title Fault
-- @evidence internal.fault_evidence
-- @bars Failed launches with this signature
-- @absent zero
create view internal.new_fault as
select
    line, step, 'new_fault' as kind, job, case_name, signature as subject, internal.fault_text(story) as detail,
    last_good_run_id as baseline_run_id, reported_run_id as since_run_id, signature
from internal.fault_stories story
where reported_status = 'new' and status <> 'fixed';
