-- At most `most` metrics and as many kernels of a run, each with its `nights` by run. First come those that changed,
-- and one for each benchmark; of kernels, those that take most time. `thing_count` is how many the run has.
create macro internal.trends(run, most) as table
with tonight as (
    select
        job, case_name, measure, metric, variant, is_worse or is_better as has_changed, value * sample_count as weight,
        row_number() over (
            partition by measure, job, case_name, topic order by is_worse or is_better desc, prominence desc, metric
        ) as place_in_topic,
        count(*) over (partition by measure) as thing_count,
        concat_ws(
            ', ',
            concat_ws(' ', nullif(internal.case_label(job, case_name), ''), metric),
            unit,
            if(measure = 'kernel' or count(*) over (partition by job, case_name, metric) > 1, nullif(config, ''), null),
            case when is_better then 'improved' when has_no_direction then 'not judged' end
        ) as title
    from internal.levels
    where run_id = run and measure in ('metric', 'kernel')
),
chosen as (
    select
        *,
        row_number() over (
            partition by measure
            order by if(measure = 'kernel', 0, place_in_topic), has_changed desc, if(measure = 'kernel', -weight, 0),
                title, variant
        ) as place
    from tonight
    qualify place <= most
)
select
    measure, place, title, job, case_name, metric, thing_count,
    map(list(run_id), list({value: value, is_worse: is_worse})) as nights
from chosen join internal.levels using (job, case_name, measure, metric, variant)
group by all
order by measure, place;
