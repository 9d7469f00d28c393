-- `internal.excesses` of every time. `scale` turns its values into `unit`.
--
-- @stored per step
-- @remembers internal.timings: last(history_runs per case_name, measure, metric)
create view internal.timing_levels as
with timed as (
    select
        line, step, is_pinned, timings.*,
        slower_ratio as min_ratio,
        case measure when 'duration' then slower_min_seconds when 'span' then slower_min_cycles else 0 end as min_step,
        slower_min_runs as min_runs
    from internal.timings timings join internal.timeline using (run_id) cross join settings
)
select
    * replace (case when measure = 'span' then if(us_per_cycle is null, 'cycles', 'us') else unit end as unit),
    coalesce(us_per_cycle, 1) as scale
from internal.excesses('timed');
