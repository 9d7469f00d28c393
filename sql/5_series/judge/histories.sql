-- Each row of `internal.measured` with the values of its thing on the nights before, oldest first, as `earlier`.
-- A pinned run whose baseline has too few nights to tell the noise has those of its own series as `own_earlier`.
create view internal.histories as
with whole as materialized (
    select line, thing, list_select(steps, in_order) as steps, list_select(all_values, in_order) as all_values
    from (
        select line, thing, list(step::int) as steps, list(value) as all_values, list_grade_up(list(step::int))
            as in_order
        from internal.measured
        group by line, thing
    )
),
placed as not materialized (
    select measured.*, steps, all_values, list_position(steps, step::int) - 1 as last_place
    from internal.measured as measured join whole using (line, thing)
),
sliced as not materialized (
    select
        placed.* exclude (steps, all_values, last_place),
        all_values[greatest(last_place - remembered_nights + 1, 1):last_place] as earlier,
        steps[greatest(last_place - remembered_nights + 1, 1):last_place] as earlier_steps
    from placed cross join internal.judge
),
in_own_series as (
    select run_id, thing, earlier as own_earlier
    from sliced
    semi join (from internal.timeline where is_pinned) using (run_id)
    where not is_pinned
)
select
    sliced.*,
    if(is_pinned and len(earlier) < least(min_runs, len(own_earlier)), own_earlier, null) as own_earlier,
    if(is_pinned, own_earlier[-1], earlier[-1]) as previous_value
from sliced left join in_own_series using (run_id, thing);
