-- A signature that its series has never had.
-- `stories` names rows of `internal.fault_stories`.
create macro internal.new_fault(stories) as table
select
    line, step, 'new_fault' as kind, case_name, signature as subject, internal.fault_text(story) as detail,
    last_good_run_id as baseline_run_id, reported_run_id as since_run_id, signature
from query_table(stories) story
where reported_status = 'new' and status <> 'fixed';
