-- A benchmark that is named after its file, where that name holds a host of its job, and its name without the host.
-- Nothing in `serve_falcon.json` itself tells a host from a model.
create view internal.hostless_benchmarks as
with named as (
    select distinct run_id, job, test_id from internal.stored_metrics where starts_with(origin, 'vllm_')
),
hosts as (
    select run_id, job, string_agg(regexp_escape(spelling), '|' order by length(spelling) desc, spelling) as any_host
    from (
        select run_id, job, unnest(items || list_transform(items, lambda host: split_part(host, '.', 1))) as spelling
        from internal.job_facts
        where fact = 'host'
    )
    where regexp_matches(spelling, '\pL')
    group by all
)
select
    run_id, job, test_id,
    trim(regexp_replace('_' || test_id || '_', '[-_./@](?:' || any_host || ')([-_./@])', '\1', 'gi'), '-_./@')
        as case_name
from named join hosts using (run_id, job)
where case_name <> '' and length(case_name) < length(trim(test_id, '-_./@'));
