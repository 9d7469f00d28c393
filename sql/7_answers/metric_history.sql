-- One row per run, case, metric and `config`, with the usual value from earlier runs.
--
-- metric: As in `metrics`.
-- config: The benchmark's settings. Each set of settings has its own history.
-- folder: As in `metrics`.
-- unit: As in `metrics`.
-- better: Which values are better: `higher` or `lower`. It comes from the file or from `settings.toml`. Null if
--   unknown.
-- value: The run's result: the median, if there are several.
-- sample_count: How many results the run has.
-- target: What the file itself asks for, if anything.
-- baseline_value: The usual value: the median of earlier runs. Null in the first run.
-- limit_value: The worst value that noise can explain in one run. Null if the metric is not judged.
-- ratio: `value` divided by `baseline_value`.
-- status: `worse`, `better`, `same`, `no_history` (too few earlier runs) or `no_direction` (`better` is null).
-- is_worse: True if it is worse than `limit_value`, or a little worse for several runs in a row. Null if it is not
--   judged. `regressions` has a row in the first such run.
-- is_better: True if it is better than the usual value by as much as `limit_value` is worse. Null if it is not judged.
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
