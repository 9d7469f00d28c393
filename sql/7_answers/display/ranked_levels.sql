-- The rows of `internal.shown_levels` of one run. `place` puts first what got worse, then the benchmarks' main results,
-- and then what rose most. `own_config` is `config`, where it takes that to tell a row from its namesakes.
create macro internal.ranked_levels(run) as table
select
    levels.*,
    if(count(*) over (partition by job, case_name, metric) > 1, config, null) as own_config,
    row_number() over (
        order by urgency desc nulls last, is_bad desc, if(family = 'metric', prominence, 0) desc,
            worsening desc nulls last, job, case_name, metric, setting
    ) as place
from (from internal.shown_levels where run_id = run) as levels
left join (
    select job, case_name, metric, max(urgency) as urgency from internal.worse_things where run_id = run group by all
) using (job, case_name, metric);
