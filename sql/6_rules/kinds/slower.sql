-- A case in which a span, the test's duration or a timing column rose.
--
-- @adds to internal.worse
-- @order 50
-- @title Slower
-- @evidence internal.timing_evidence
-- @chart {subject}{unit}
-- @stored per step
-- @remembers internal.timing_levels: last(1 per case_name, measure, metric) or not bool_and(is_calm)
--   over (partition by line, case_name, measure, metric order by step rows between 1 preceding and 1 following)
create view internal.slower as
with times as (from internal.timing_levels),
risen as (from internal.rises('times'))
select
    line,
    step,
    'slower' as kind,
    case_name,
    worst.metric as subject,
    concat(
        case worst.measure when 'duration' then 'test duration' else worst.measure || ' ' || worst.metric end,
        format(' is {:.0f}% slower: ', (worst.value / worst.baseline_value - 1) * 100),
        internal.amount(worst.value * worst.scale, worst.unit),
        ', usually ',
        internal.amount(worst.baseline_value * worst.scale, worst.unit),
        case when other_count > 0 then format('; {} rose too', internal.counted(other_count, 'other time')) end
    ) as detail,
    worst.previous_run_id as baseline_run_id,
    since_run_id,
    worst.metric as metric,
    worst.value * worst.scale as value,
    worst.baseline_value * worst.scale as baseline_value
from internal.rise_incidents('risen');
