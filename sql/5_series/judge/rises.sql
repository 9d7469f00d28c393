-- One row per step and topic of a case in which something is worse. One thing speaks for it, and `others` are the
-- metrics that are worse with it. `since_run_id` is null while the rise waits for a second night. `good_step` is the
-- last calm step before it.
--
-- @stored per step
-- @remembers internal.levels: is_worse or outlier_margins is not null
create view internal.rises as
with nights as (
    select
        line, job, case_name, family, topic, step, is_believed,
        arg_max(
            {
                run_id: run_id, measure: measure, metric: metric, variant: variant, config: config, unit: unit,
                value: value * scale, baseline_value: baseline_value * scale, shown_in_nights: shown_in_nights,
                calm_step: calm_step
            },
            -- Of kernels, the one that added most time.
            (is_start, prominence, if(measure = 'kernel', rise * sample_count, rise / margin), metric, variant)
        ) as worst,
        list(metric order by prominence desc, metric) as metrics,
        bool_or(is_lasting) as is_lasting,
        bool_or(is_start) as has_start,
        bool_or(is_start and (is_pinned or has_jumped)) as has_jump,
        max(calm_step) filter (is_start and is_sudden) as sudden_since_step,
        max(calm_step) filter (is_start) as since_step,
        max(previous_step) as previous_step
    from internal.worse_nights
    group by line, job, case_name, family, topic, step, is_believed
    qualify is_believed or count(*) over (partition by line, job, case_name, family, topic, step) = 1
),
-- A weaker sign of the same change shows some nights later. It is news only if it was calm after the others had risen.
started as (
    select
        *,
        lag(step) over topic_nights as last_step,
        max(step) filter (has_start) over (topic_nights rows between unbounded preceding and 1 preceding)
            as last_start_step,
        has_start and (
            has_jump or last_step is null or last_step < least(previous_step, since_step + 1)
            or coalesce(sudden_since_step >= last_start_step, false)
        ) as is_new
    from nights
    window topic_nights as (partition by line, job, case_name, family, topic, is_believed order by step)
),
proven as materialized (
    select
        line, step, job, case_name, family, topic, unnest(worst), is_new, is_lasting, previous_step,
        list_filter(metrics, lambda name, place: place <> list_position(metrics, worst.metric)) as others,
        last_value(if(is_new, worst.run_id, null) ignore nulls) over so_far as since_run_id,
        last_value(if(is_new, worst.calm_step, null) ignore nulls) over so_far as good_step
    from started
    window so_far as (partition by line, job, case_name, family, topic, is_believed order by step)
),
-- A small rise that has lasted is not proven anew every night. It goes on until a night is calm.
lingering as (
    select
        line, tonight.step, job, case_name, family, topic, tonight.run_id, measure, metric, variant, tonight.config,
        tonight.unit, tonight.value * scale as value, proven.baseline_value, false as is_new, tonight.previous_step,
        []::varchar[] as others, since_run_id, good_step
    from (from internal.levels anti join proven using (line, step, job, case_name, family, topic)) as tonight
    join proven using (line, job, case_name, family, topic, measure, metric, variant)
    where proven.is_lasting and proven.step > tonight.calm_step and proven.step < tonight.step
    qualify row_number() over (partition by line, tonight.step, job, case_name, family, topic
        order by proven.step desc) = 1
)
select * exclude (previous_step)
from (select * exclude (calm_step, is_lasting) from proven union all by name from lingering)
left join (select line, step as previous_step, run_id as baseline_run_id from internal.timeline)
    using (line, previous_step);
