-- `internal.levels` as a page shows it. `setting` tells apart the things of a case that share a `metric`, and `config`
-- is that in words. `worsening` is the change from what is `usual`, as a share of it; it is negative for a gain.
create view internal.shown_levels as
select
    run_id, job, case_name, family, measure, metric, prominence, sample_count, unit, better,
    trim(measure || ' ' || variant) as setting,
    coalesce(nullif(concat_ws(', ', nullif(config, ''), nullif(folder, '')), ''), if(family = 'time', variant, ''))
        as config,
    value * scale as value,
    baseline_value * scale as usual,
    limit_value * scale as limit_value,
    round(value / nullif(baseline_value, 0), 3) as ratio,
    if(has_no_direction, null, rise / nullif(abs(baseline_value), 0)) as worsening,
    coalesce(is_judged and is_worse, false) as is_bad,
    case
        when not is_judged then 'not judged'
        when is_worse then 'worse'
        when is_better then 'better'
        else 'same'
    end as status
from internal.levels;
