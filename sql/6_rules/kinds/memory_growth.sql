-- A case whose peak memory, in its logs or its profile, or what it never frees, rose.
--
-- @adds to internal.worse
-- @order 60
-- @title More memory
-- @evidence internal.memory_evidence
-- @chart {subject}, MiB
create view internal.memory_growth as
select
    line,
    step,
    'memory_growth' as kind,
    job,
    case_name,
    metric as subject,
    concat(
        if(metric = 'live_bytes', 'memory never freed is ', 'peak memory is '),
        internal.amount(value, 'bytes'),
        if(baseline_value > 0, ', usually ' || internal.amount(baseline_value, 'bytes'), ', usually almost none'),
        case
            when list_contains(others, 'live_bytes') then '; more is never freed'
            when metric = 'live_bytes' and len(others) > 0 then '; the peak rose too'
        end
    ) as detail,
    baseline_run_id,
    since_run_id,
    metric,
    value,
    baseline_value
from internal.rises
where family = 'memory';
