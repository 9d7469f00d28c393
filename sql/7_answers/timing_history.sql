-- One row per run, case and measured time, with the usual time from earlier runs of the series.
--
-- measure: Where the time comes from: `span` (kernel timestamps), `duration` (of a case that passed) or `column` (of a
--   result CSV). From a profile: `kernel`, `profile` (all kernels together) or `collective`. A collective never fails
--   the gate.
-- metric: The span, the CSV column, the kernel, `duration_s` or `kernel_us_per_step`.
-- unit: `us`, `s`, `cycles`, ...; null if a column's name does not say.
-- value: The time in this run: the lower quartile of its samples. For a kernel: the median of its launches.
-- sample_count: How many independent samples the run has. All cores of one launch give one sample: their median.
-- baseline_value: The usual time: the median of earlier runs. Null in the first run.
-- limit_value: The longest time that noise can explain in one run. Null while there are too few earlier runs.
-- ratio: `value` divided by `baseline_value`.
-- is_slow: True if it is above `limit_value`, or a little slower for several runs in a row. Null if it is not judged.
--   `regressions` has a row in the first such run.
-- variant: The kernel's inputs and rank. They tell apart kernels with the same name.
create view timing_history as
select
    run_id,
    case_name,
    measure,
    metric,
    unit,
    value * scale as value,
    sample_count,
    baseline_value * scale as baseline_value,
    limit_value * scale as limit_value,
    value / nullif(baseline_value, 0) as ratio,
    if(is_judged, is_worse, null) as is_slow,
    job,
    variant
from internal.levels
where family = 'time';
