-- A signature that was fixed and is here again. One that keeps coming and going stays a single incident.
-- `stories` names rows of `internal.fault_stories`.
create macro internal.fault_back(stories) as table
select
    line, step, 'fault_back' as kind, case_name, signature as subject, internal.fault_text(story) as detail,
    last_good_run_id as baseline_run_id, reported_run_id as since_run_id, signature
from query_table(stories) story
where reported_status = 'back' and status <> 'fixed';
