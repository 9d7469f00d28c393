-- A benchmark whose result got worse than its own noise explains. Its other results that did so too are in the same
-- row.
--
-- @adds to internal.worse
-- @order 45
-- @title Metric is worse
-- @evidence internal.level_evidence
-- @chart {subject}{unit}
create view internal.metric_worse as
select
    line,
    step,
    'metric_worse' as kind,
    job,
    case_name,
    metric as subject,
    concat(
        concat_ws(' ', metric, if(value < baseline_value, 'fell', 'rose'),
            internal.percent_text(value, baseline_value)),
        ': ',
        internal.beside_usual(value, baseline_value, unit, shown_in_nights),
        '; ' || blame,
        case
            when len(others) > 3 then format('; {} got worse too', internal.counted(len(others), 'other metric'))
            when len(others) > 0 then format('; {} got worse too', array_to_string(others, ', '))
        end,
        case when count(distinct config) over (partition by line, step, job, case_name) > 1 then ' [' || config
            || ']' end
    ) as detail,
    baseline_run_id,
    since_run_id,
    metric,
    value,
    baseline_value,
    if(blamed_kernel is null, concat_ws('|', family, job, case_name), cause) as cause,
    coalesce(cause_reason, 'they are results of one benchmark') as cause_reason,
    'case' as explains
from internal.blamed_rises
where family = 'metric';
