-- One row: the two runs between which an incident began, or was fixed if `run` shows it fixed. `from_run_id` is null if
-- no run came before. The run in which it began must be open.
create macro internal.incident_span(run, wanted_id) as table
with sightings as materialized (
    select run_id, status, since_run_id, baseline_run_id, seen_run_id
    from internal.incident_states join internal.timeline using (line, step)
    where incident_id = wanted_id
),
-- The run in which it turned, with the last run that had it or the last that was well.
turn as (
    select series, run_no, placed.run_id,
        if(tonight.status = 'fixed', tonight.seen_run_id, began.baseline_run_id) as other_run_id
    from sightings as tonight
    left join sightings as began on began.run_id = tonight.since_run_id
    join internal.run_order as placed on placed.run_id = if(tonight.status = 'fixed', run, tonight.since_run_id)
    where tonight.run_id = run
)
-- Where that is unknown, the run before stands in.
select
    arg_max(earlier.run_id, (earlier.run_id is not distinct from other_run_id, earlier.run_no)) as from_run_id,
    any_value(turn.run_id) as to_run_id
from turn left join internal.run_order as earlier on earlier.series = turn.series and earlier.run_no < turn.run_no;
