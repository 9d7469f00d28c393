-- One row per run, case and metric under one set of settings, beside what its earlier runs lead us to expect.
--
-- metric: As in `metrics`.
-- config: The settings. Each has a history of its own.
-- folder: As in `metrics`.
-- unit: As in `metrics`.
-- better: `higher` or `lower`, from the file or `settings.toml`; null if unknown.
-- value: The run's result: the median, if there are several.
-- sample_count: How many there are.
-- target: What the file itself asks for, if anything.
-- baseline_value: The usual value: the median of earlier runs. Null in the first.
-- limit_value: The worst that one night can be by chance. Null where the metric is not judged.
-- ratio: `value` over `baseline_value`.
-- status: `worse`, `better`, `same`, `no_history` (too few earlier runs) or `no_direction`.
-- is_worse: Beyond the limit, or worse for several nights in a row; null if not judged. `regressions` reports the
--   run where that begins.
-- is_better: As far beyond the usual value on the good side; null if not judged.
create view metric_history as
select
    run_id,
    job,
    case_name,
    metric,
    config,
    folder,
    unit,
    better,
    value,
    sample_count,
    target,
    baseline_value,
    limit_value,
    value / nullif(baseline_value, 0) as ratio,
    case
        when has_no_direction then 'no_direction'
        when not is_judged then 'no_history'
        when levels.is_worse then 'worse'
        when levels.is_better then 'better'
        else 'same'
    end as status,
    if(is_judged, levels.is_worse, null) as is_worse,
    if(is_judged, levels.is_better, null) as is_better
from internal.levels as levels
where family = 'metric';
