-- A signature that was fixed and is here again. One that keeps coming and going stays a single incident.
--
-- @adds to internal.worse
-- @order 20
-- @title Fault
-- @evidence internal.fault_evidence
-- @bars Failed launches with this signature
-- @absent zero
create view internal.fault_back as
select
    line, step, 'fault_back' as kind, job, case_name, signature as subject, internal.fault_text(story) as detail,
    last_good_run_id as baseline_run_id, reported_run_id as since_run_id, signature
from internal.fault_stories story
where reported_status = 'back' and status <> 'fixed';
