-- One row per run, case and thing timed, beside what the case's earlier runs in the series lead us to expect.
--
-- measure: Where the time comes from: `span` (kernel timestamps), `duration` (of the passed test) or `column` (of a
--   results CSV); from a profile, `kernel`, `collective` (which never fails the gate) or `profile` (all kernels).
-- metric: The span, the CSV column, the kernel, `duration_s` or `kernel_us_per_step`.
-- unit: `us`, `s`, `cycles`, ...; null if a column's name does not say.
-- value: The run's time: the lower quartile of its samples; of a kernel, the median launch.
-- sample_count: Independent samples in the run. All cores of one launch make one, their median.
-- baseline_value: The usual time: the median of earlier runs. Null in the first.
-- limit_value: The most that one night can be by chance. Null while there are too few earlier runs to judge.
-- ratio: `value` over `baseline_value`.
-- is_slow: Above the limit, or raised for several nights in a row; null if not judged. `regressions` reports the run
--   where that begins.
-- variant: What tells a kernel from its namesakes: its inputs and its rank.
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
