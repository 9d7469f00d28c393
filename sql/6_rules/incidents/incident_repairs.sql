-- One row per step and recent incident that it does not have, where the same things ran again and were well.
--
-- @stored per step
-- @remembers internal.grouped_regressions: step = max(step) over (partition by line, incident_id)
--   and step > last_step - history_runs
-- @remembers others: false
create view internal.incident_repairs as
with sightings as (
    select line, incident_id, step, lead(step) over (partition by line, incident_id order by step) as next_step
    from internal.grouped_regressions
    -- A kernel that is well on another card says nothing of the suspect one.
    where is_lead and not incident.is_card
),

asked as materialized (
    select member.* exclude (step, incident), member.step as seen_step, tonight.step, tonight.run_id, history_runs
    from (
        select line, incident_id, step as seen_step, history_runs,
            unnest(range(step + 1, least(next_step, step + 1 + history_runs))) as step
        from sightings cross join settings
    ) as gaps
    join internal.timeline as tonight using (line, step)
    join internal.grouped_regressions as member
        on (member.line, member.incident_id, member.step) = (gaps.line, gaps.incident_id, gaps.seen_step)
),

answers as (
    select
        asked.line,
        asked.step,
        incident_id,
        seen_step,
        kind in ('new_fault', 'fault_back') as is_fault,
        coalesce(
            case
                when is_fault then gone.signature is not null
                when asked.value is not null
                    then abs(measured.value - baseline_value) < abs(measured.value - asked.value)
                -- A drift that lasts is accepted in the end, and that is no repair.
                when tensor_key is not null
                    then measured.subject is not null
                        and (kind <> 'tensor_drift' or asked.step < since.step + history_runs)
                when kind = 'case_missing' then ran
                when asked.case_name <> '' then ran and not is_failed
                else job_outcome = 'passed' or job_outcome = 'failed' and kind <> 'new_failure'
            end,
            false
        ) as is_well
    from asked
    left join (select line, step, signature from internal.fault_stories where status = 'fixed') as gone
        using (line, step, signature)
    left join internal.remeasured as measured using (line, step, job, case_name, subject)
    left join (select run_id, job, case_name, ran, is_failed from internal.case_runs) using (run_id, job, case_name)
    left join (select run_id, job, outcome as job_outcome from internal.job_results) using (run_id, job)
    left join internal.timeline as since on since.line = asked.line and since.run_id = since_run_id
)

select line, step, incident_id, seen_step
from answers
group by all
-- Where a fault is gone, a test that still fails has another cause.
having coalesce(bool_and(is_well) filter (is_fault), bool_and(is_well));
