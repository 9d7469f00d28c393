-- A case in which a profiled kernel, a span, a timing column or the test's duration rose.
--
-- @adds to internal.worse
-- @order 50
-- @title Slower
-- @evidence internal.level_evidence
-- @chart {subject}{unit}
create view internal.slower as
select
    line,
    step,
    'slower' as kind,
    job,
    case_name,
    metric as subject,
    concat(
        case measure
            when 'duration' then 'test duration'
            when 'profile' then 'kernel time of a step'
            else measure || ' ' || metric || coalesce(' [' || nullif(config, '') || ']', '')
        end,
        concat_ws(' ', ' is', internal.percent_text(value, baseline_value), 'slower: '),
        internal.beside_usual(value, baseline_value, unit, shown_in_nights),
        case when len(others) > 0 then format('; {} rose too', internal.counted(len(others), 'other time')) end,
        case when measure <> 'kernel' then '; ' || blame end
    ) as detail,
    baseline_run_id,
    since_run_id,
    metric,
    value,
    baseline_value,
    cause,
    cause_reason
from internal.blamed_rises
where family = 'time';
