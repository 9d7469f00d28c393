-- One row per step and metric that did not come, though it did in the run before or in most of the last seven.
-- A metric whose settings changed still comes.
--
-- @stored per step
-- @remembers internal.measurements: family = 'metric' and step > last_step - 7
create view internal.stopped_metrics as
with counts as (
    select line, step, job, case_name, metric, count(*) as variant_count
    from internal.measurements join internal.timeline using (run_id)
    where family = 'metric'
    group by all
),
expected as (
    select
        line, tonight.step, job, case_name, metric,
        greatest(
            max(variant_count) filter (counts.step = tonight.step - 1),
            list_reverse_sort(list(variant_count))[least(tonight.step - 1, 7) // 2 + 1]
        ) as expected_count
    from (select *, unnest(range(step + 1, step + 8)) as later_step from counts) as counts
    join internal.timeline as tonight using (line)
    where tonight.step = later_step
    group by line, tonight.step, job, case_name, metric
)
select line, step, job, case_name, metric
from expected left join counts using (line, step, job, case_name, metric)
where coalesce(variant_count, 0) < expected_count;
