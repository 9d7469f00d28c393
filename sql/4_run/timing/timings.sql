-- One row per run, case and thing timed. The cores of a launch make one sample, their median. Interference only ever
-- adds time, so the lower quartile of a night's samples stands for it: outliers must hit most of them to move it.
-- Spans stay in cycles, which need no knowledge of the SoC; `scale` turns them into `unit`.
create view internal.timings as
with superseded as (select run_id, file_id from internal.file_scopes where is_superseded),
launch_times as (
    select
        run_id, job, case_name, span,
        quantile_disc(cycles, 0.5) as cycles,
        max(duration_us / nullif(cycles, 0)) as us_per_cycle
    from spans anti join superseded using (run_id, file_id)
    group by run_id, job, case_name, span, launch_no
),
samples as (
    select run_id, job, case_name, 'span' as measure, span as metric, cycles as value, us_per_cycle from launch_times
    union all by name
    select run_id, job, case_name, 'duration' as measure, 'duration_s' as metric, 's' as unit, duration_s as value
    from cases anti join superseded using (run_id, file_id)
    where outcome = 'passed' and origin is distinct from 'csv'  -- A CSV's duration is one of its timing columns.
    union all by name
    select run_id, job, case_name, 'column' as measure, metric, unit, value
    from case_timings
    anti join (from internal.stored_cases where outcome <> 'passed') using (run_id, file_id, test_id, attempt)
    anti join superseded using (run_id, file_id)
    where value > 0
)
select
    run_id,
    job,
    case_name,
    measure,
    metric,
    if(measure = 'span', if(count(us_per_cycle) = 0, 'cycles', 'us'), max(unit)) as unit,
    quantile_disc(value, 0.25)::double as value,
    count(*) as sample_count,
    max(us_per_cycle) as scale
from samples
where isfinite(value) and value >= 0
group by run_id, job, case_name, measure, metric;
