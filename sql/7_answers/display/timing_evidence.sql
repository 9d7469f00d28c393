-- For each regression in the table named `wanted`, the times of its case in each run. See `tensor_evidence`.
create macro internal.timing_evidence(wanted) as table
with timed as (
    select
        run_id, case_name, measure, metric, sample_count,
        value * coalesce(us_per_cycle, 1) as value,
        case when measure = 'span' then if(us_per_cycle is null, 'cycles', 'us') end as unit
    from internal.timings
)
select regression_no, if(metric = subject, value, null) as plotted, timed.run_id, measure, metric, value, unit, sample_count
from timed join query_table(wanted) using (case_name)
order by metric <> subject, metric;
