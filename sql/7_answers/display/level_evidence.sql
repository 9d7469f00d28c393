-- For each regression in the table named `wanted`, the times or metrics of its topic in each run. See
-- `tensor_evidence`.
create macro internal.level_evidence(wanted) as table
with subjects as (
    select regression_no, job, case_name, family, topic, measure as own_measure, metric as own_metric, variant
        as own_variant
    from query_table(wanted) as regression
    join internal.levels as levels using (run_id, job, case_name)
    where metric = subject and family = if(kind = 'metric_worse', 'metric', 'time')
    qualify row_number() over (partition by regression_no
        order by abs(levels.value * scale - regression.value), variant) = 1
),
marked as (
    select *, (measure, metric, variant) = (own_measure, own_metric, own_variant) as is_subject
    from internal.levels join subjects using (job, case_name, family, topic)
)
select
    regression_no, if(is_subject, value * scale, null) as plotted, run_id, measure, metric,
    if(family = 'metric', config, variant) as variant, value * scale as value, unit, sample_count
from marked
qualify row_number() over (
    partition by regression_no, run_id order by not is_subject, prominence desc, value * sample_count desc, metric
) <= 8
order by not is_subject, prominence desc, metric;
