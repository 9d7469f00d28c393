-- The last `run_count` runs of a series, up to `run`. `label` tells them apart and is short enough for an axis: the day
-- in the run's own zone; with the time, or else a count, where runs share a day. A run with no start has its name.
create macro internal.recent_runs(run, run_count) as table
with ordered as materialized (select run_id, series, run_no, started_at, tz from internal.ordered_runs),
recent as (
    select
        ordered.run_id,
        ordered.run_no,
        internal.local_time(ordered.started_at, ordered.tz) as local_start,
        strftime(local_start, '%m-%d') as day,
        strftime(local_start, '%m-%d %H:%M') as minute
    from ordered join ordered last on last.series = ordered.series and last.run_id = run
    where ordered.run_no between last.run_no - run_count + 1 and last.run_no
)
select
    run_id,
    run_no,
    case
        when day is null then if(length(run_id) <= 12, run_id, left(run_id, 4) || '…' || right(run_id, 7))
        when count(*) over same_day = 1 then day
        when count(*) over (partition by minute) = 1 then minute
        else format('{} ({})', day, row_number() over (same_day order by run_no))
    end as label
from recent
window same_day as (partition by day);
