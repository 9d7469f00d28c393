-- One row per run and number that the judge follows. Its `family` is `time`, `metric` or `memory`.
-- A thing is a job, case_name, measure, metric and variant. The things of one `topic` of a case make one incident, and
-- the one of most `prominence` speaks for them. `scale` turns values into `unit`.
--
-- @stored per run
create view internal.measurements as
with profile_peaks as (
    select run_id, job, case_name, 'peak_allocated_bytes' as metric, max(peak_allocated_bytes) as value
    from internal.stored_profile_files
    anti join (from internal.file_scopes where is_superseded) using (run_id, file_id)
    where peak_allocated_bytes is not null
    group by all
),
gathered as (
    select 'time' as family, *, list_position(['duration', 'column', 'span'], measure) as prominence
    from internal.timings
    union all by name
    select 'time' as family, * from internal.kernel_timings
    union all by name
    select 'metric' as family, 'metric' as measure, * from internal.metric_values
    union all by name
    select 'memory' as family, metric as measure, 'bytes' as unit, *
    from (from internal.memory_sizes union all by name from profile_peaks)
)
select
    run_id, job, case_name, family, measure, metric,
    coalesce(variant, '') as variant,
    coalesce(topic, '') as topic,
    value::double as value,
    unit,
    coalesce(scale, 1)::double as scale,
    coalesce(sample_count, 1)::bigint as sample_count,
    coalesce(prominence, 1)::double as prominence,
    if(family = 'metric', better, 'lower') as better,
    whole_per_sample, config, folder, target
from gathered
where value is not null;
