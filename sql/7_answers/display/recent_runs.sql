-- The last `run_count` runs of a series, up to `run`. `label` tells them apart and is short enough for an axis.
create macro internal.recent_runs(run, run_count) as table
with ordered as materialized (from internal.run_order),
recent as (
    select ordered.*, strftime(ordered.started_at, '%m-%d') as day, strftime(ordered.started_at, '%m-%d %H:%M')
        as minute
    from ordered join ordered last on last.series = ordered.series and last.run_id = run
    where ordered.run_no between last.run_no - run_count + 1 and last.run_no
)
select
    run_id,
    run_no,
    case
        when max(length(run_id)) over () <= 12 then run_id
        when count(distinct day) over () = count(*) over () then day
        when count(distinct minute) over () = count(*) over () then minute
        else '#' || run_no
    end as label
from recent;
