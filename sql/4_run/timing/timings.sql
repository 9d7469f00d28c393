-- One row per run, case and thing timed. The cores of a launch make one sample, their median. Interference only ever
-- adds time, so the lower quartile of a night's samples stands for it: outliers must hit most of them to move it.
-- Spans stay in cycles, which need no knowledge of the SoC; `us_per_cycle` is for showing them.
--
-- @stored per run
create view internal.timings as
with launch_times as (
    select
        run_id, case_name, span,
        quantile_disc(cycles, 0.5) as cycles,
        max(duration_us / nullif(cycles, 0)) as us_per_cycle
    from spans
    group by run_id, case_name, span, launch_no
),
samples as (
    select run_id, case_name, 'span' as measure, span as metric, cycles as value, us_per_cycle from launch_times
    union all by name
    select run_id, case_name, 'duration' as measure, 'duration_s' as metric, 's' as unit, duration_s as value
    from cases
    where outcome = 'passed' and origin is distinct from 'csv'  -- A CSV's duration is one of its timing columns.
    union all by name
    select run_id, case_name, 'column' as measure, metric, unit, value
    from case_timings
    anti join (from internal.stored_cases where outcome <> 'passed') using (run_id, file_id, test_id, attempt)
    where value > 0
)
select
    run_id,
    case_name,
    measure,
    metric,
    max(unit) as unit,
    quantile_disc(value, 0.25)::double as value,
    count(*) as sample_count,
    max(us_per_cycle) as us_per_cycle
from samples
where isfinite(value) and value >= 0
group by all;
