-- One row per run, case and metric under one set of settings: the median of its results.
-- The metrics of one `topic` tell of one thing: all results of one benchmark of a known tool, or the mean and the
-- percentiles of one of a team's own. `prominence` chooses the one that speaks for them.
create view internal.metric_values as
with current_results as (
    select metrics.*, regexp_replace(lower(metric), '[^\pL\pN]+', '_', 'g') as words
    from metrics
    anti join (from internal.file_scopes where is_superseded) using (run_id, file_id)
)
select
    run_id, job, case_name, metric, folder, unit, config,
    (folder, unit, config)::varchar as variant,
    median(value) as value,
    count(*) as sample_count,
    max(better) as better,
    max(target) as target,
    (folder, config, max(if(
        origin in ('table', 'junit'),
        trim(regexp_replace(
            '_' || words || '_',
            '_(mean|avg|average|median|min|max|p\d+(_\d+)?|\d+(th)?_?(percentile|pct)|percentiles?_\d+)_', '_'
        ), '_'),
        ''
    )))::varchar as topic,
    max(case
        when regexp_matches(words, '^(output_(token_)?throughput|throughput|tokens_per_second|accuracy|acc_none)')
            then 3
        when regexp_matches(words, '^(real_time|avg_latency|median$)') then 3
        when regexp_matches(words, 'mean|median|avg|p50') then 2
        else 1
    end) as prominence
from current_results
group by run_id, job, case_name, metric, folder, unit, config;
