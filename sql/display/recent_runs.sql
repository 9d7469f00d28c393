-- The last `run_count` runs of a series, up to `run`. `label` is short enough for an axis.
create macro internal.recent_runs(run, run_count) as table
with ordered as materialized (from internal.run_order),
recent as (
    select ordered.*
    from ordered join ordered last on last.series = ordered.series and last.run_id = run
    where ordered.run_no between last.run_no - run_count + 1 and last.run_no
),
dated as (select *, strftime(started_at, '%m-%d') as day from recent)
select
    run_id,
    run_no,
    case
        when max(length(run_id)) over () <= 12 then run_id
        when count(day) over () = count(*) over () and count(distinct day) over () = count(*) over () then day
        when started_at is not null then strftime(started_at, '%m-%d %H:%M')
        else if(length(run_id) > 12, '…' || right(run_id, 11), run_id)
    end as label
from dated;
