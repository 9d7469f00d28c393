-- One row: the two runs between which an incident began, or was fixed if `run` shows it fixed. `from_run_id` is null if
-- no run came before. The run in which it began must be open.
create macro internal.incident_span(run, incident) as table
with sightings as materialized (
    select run_id, status, since_run_id, baseline_run_id
    from internal.incident_states join internal.timeline using (line, step)
    where incident_id = incident
),
turn as (
    select series, run_no, placed.run_id, status = 'fixed' as is_fixed
    from sightings join internal.run_order as placed on placed.run_id = if(status = 'fixed', run, since_run_id)
    where sightings.run_id = run
),
-- The last run that had it, or the last that was well. Only the run before is sure to exist.
candidates as (
    select sightings.run_id from sightings, turn where is_fixed and status <> 'fixed'
    union all
    select baseline_run_id from sightings join turn using (run_id) where not is_fixed
)
select
    arg_max(earlier.run_id, (earlier.run_id in (from candidates) is true, earlier.run_no)) as from_run_id,
    any_value(turn.run_id) as to_run_id
from turn left join internal.run_order as earlier on earlier.series = turn.series and earlier.run_no < turn.run_no;
