-- One row per step and incident that it has, or that it is the first to show fixed. `seen_run_id` is the last run that
-- had it.
--
-- @stored per step
-- @remembers internal.grouped_regressions: is_lead
--   and (step = max(step) over (partition by line, incident_id) or bool_or(incident.new_count > 0)
--   over (partition by line, incident_id, is_lead order by step rows between current row and 1 following))
-- @remembers internal.incident_repairs: step = min(step) over (partition by line, incident_id, seen_step)
create view internal.incident_states as
with repairs as materialized (
    select line, incident_id, seen_step as step, min(step) as fixed_step from internal.incident_repairs group by all
),

classed as (
    select
        line, step, incident_id, kind, job, case_name, signature, baseline_run_id, run_id, unnest(incident), fixed_step,
        lag(step) over nights as seen_step,
        case
            when incident.new_count = 0 then 'ongoing'
            when seen_step is null then if(kind = 'fault_back', 'back', 'new')
            when incident.new_count < incident.regression_count or incident.is_card then 'ongoing'
            when seen_step < step - 1 or lag(fixed_step) over nights is not null then 'back'
            else 'ongoing'
        end as status
    from internal.grouped_regressions
    join internal.timeline using (line, step)
    left join repairs using (line, incident_id, step)
    where is_lead
    window nights as (partition by line, incident_id order by step)
),

dated as materialized (
    select run_id as seen_run_id, * exclude (run_id, seen_step, is_card) replace (
        coalesce(arg_max(run_id, step) filter (status <> 'ongoing') over nights, since_run_id) as since_run_id
    )
    from classed
    window nights as (partition by line, incident_id order by step)
)

select * exclude (fixed_step) from dated
union all
select * exclude (fixed_step) replace (fixed_step as step, 'fixed' as status, 0 as new_count, 0 as regression_count)
from dated
where fixed_step is not null;
