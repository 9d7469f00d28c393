-- A case whose peak memory, or what it never frees, rose.
--
-- @adds to internal.worse
-- @order 60
-- @title More memory
-- @evidence internal.memory_evidence
-- @chart {subject}, MiB
-- @stored per step
-- @remembers internal.memory_levels: last(1 per case_name, measure, metric) or not bool_and(is_calm)
--   over (partition by line, case_name, measure, metric order by step rows between 1 preceding and 1 following)
create view internal.memory_growth as
with sizes as (from internal.memory_levels),
risen as (from internal.rises('sizes')),
incidents as (
    -- Sizes under half the least step were raised to that, so that they have a logarithm.
    select *, if(worst.baseline_value > worst.min_step * 0.51, worst.baseline_value, 0) as usual
    from internal.rise_incidents('risen')
)
select
    line,
    step,
    'memory_growth' as kind,
    case_name,
    worst.metric as subject,
    concat(
        if(worst.metric = 'peak_bytes', 'peak memory is ', 'memory never freed is '),
        internal.amount(worst.value, 'bytes'),
        if(usual > 0, ', usually ' || internal.amount(usual, 'bytes'), ', usually next to none'),
        if(other_count = 0, '', if(worst.metric = 'peak_bytes', '; more is never freed', '; the peak rose too'))
    ) as detail,
    worst.previous_run_id as baseline_run_id,
    since_run_id,
    worst.metric as metric,
    worst.value as value,
    usual as baseline_value
from incidents;
