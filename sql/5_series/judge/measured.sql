-- `internal.measurements` on the timeline, with the terms on which each is judged.
-- `worse_way` is 1 if more is worse, -1 if less is, and null if both are. `min_ratio` and `min_step` are the least
-- change that counts. The outliers of `peers` tell of each other. Of the rules in `settings.toml`, a later one wins.
create view internal.measured as
with ruled as (
    select job, case_name, family, metric, arg_max(better, rule_no) as stated_better, arg_max(threshold, rule_no)
        as threshold
    from (select distinct job, case_name, family, metric from internal.measurements where family = 'metric')
    join internal.metric_rules on internal.fits(lower(metric), lower(metric_pattern))
        and internal.fits_case(case_name, case_pattern) and internal.fits(lower(job), lower(job_pattern))
    group by all
),
on_timeline as not materialized (from internal.measurements join internal.timeline using (run_id)),
lenders as (from internal.stand_ins),
directed as not materialized (
    select
        numbers.* replace (nullif(coalesce(stated_better, better), 'neither') as better),
        threshold,
        stated_better
    from internal.with_lent_history('on_timeline', 'lenders') as numbers
    left join ruled using (job, case_name, family, metric)
)
select
    directed.* exclude (threshold, stated_better, whole_per_sample),
    hash(job, case_name, measure, metric, variant) as thing,
    case better when 'lower' then 1 when 'higher' then -1 end as worse_way,
    better is null and (threshold is null or stated_better is not null) as has_no_direction,
    case
        when family = 'metric' then coalesce(threshold, metric_ratio)
        when family = 'time' then slower_ratio
        when measure = 'live_bytes' then leak_ratio
        else memory_ratio
    end as min_ratio,
    case
        when family = 'memory' then memory_min_bytes
        when measure = 'duration' then slower_min_seconds
        when measure = 'span' then slower_min_cycles
        when measure = 'kernel' then slower_min_share * whole_per_sample
        -- A time that was rounded to a whole number differs by 1 for no reason.
        when measure = 'column' and value = round(value) then 1
        else 0
    end::double as min_step,
    case family when 'metric' then metric_min_runs when 'time' then slower_min_runs else memory_min_runs end
        as min_runs,
    if(family = 'metric', job || '/' || case_name, measure || if(sample_count > 1, 's', '')) as peers
from directed cross join settings;
