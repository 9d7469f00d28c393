-- One row per benchmark result, or time of a whole profile, that either run has. `place` puts the worst first.
create macro internal.side_by_side(reference_run, run) as table
with wanted as (from internal.shown_levels where measure in ('metric', 'profile')),
paired as (
    select
        job, case_name, metric, setting,
        coalesce(b.config, a.config) as config,
        a.value as reference,
        b.value as this_run,
        coalesce(b.unit, a.unit) as unit,
        coalesce(b.better, a.better) as better,
        100 * (b.value - a.value) / nullif(abs(a.value), 0) as change_percent
    from (from wanted where run_id = reference_run) as a
    full join (from wanted where run_id = run) as b using (job, case_name, metric, setting)
)
select
    * replace (round(change_percent, 2) as change_percent),
    row_number() over (
        order by case better when 'lower' then change_percent when 'higher' then -change_percent end desc nulls last,
            job, case_name, metric, setting
    ) as place
from paired;
