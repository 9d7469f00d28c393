-- One row per run, case and thing timed, beside what the case's earlier runs in the series lead us to expect.
--
-- measure: Where the time comes from: `span` (kernel timestamps), `duration` (of the passed test) or `column` (of a
--   results CSV).
-- metric: The span, the CSV column, or `duration_s`.
-- unit: `us`, `s`, `cycles`, ...; null if a column's name does not say.
-- value: The run's time: the lower quartile of its samples.
-- sample_count: Independent samples in the run. All cores of one launch make one, their median.
-- baseline_value: The usual time: the median of earlier runs. Null in the first.
-- limit_value: The most that is taken for noise. Null while there are too few earlier runs to judge.
-- ratio: `value` over `baseline_value`.
-- is_slow: Above the limit; null if not judged. `regressions` reports the run where that begins.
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
    if(is_judged, limit_value * scale, null) as limit_value,
    value / baseline_value as ratio,
    if(is_judged, is_high, null) as is_slow
from internal.timing_levels;
