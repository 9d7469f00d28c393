-- The `most` cases whose label holds the text `containing`, those with the latest trouble first, with their state by
-- run. `marks` names the `run_id`, `label` and `state` of regressions. `case_count` is how many cases there are in all.
create macro internal.case_grid(marks, containing, most) as table
with cells as not materialized (
    from (
        select run_id, internal.case_label(job, case_name) as label, state from internal.case_states
        union all by name
        from query_table(marks)
    )
    where contains(lower(label), lower(containing))
),
troubles as (
    select label, list((run_no, weight) order by run_no desc) as trouble
    from (
        select label, run_no, max(case state when 'retried' then 1 when 'ongoing' then 2 else 3 end) as weight
        from cells join internal.run_order using (run_id)
        where state not in ('passed', 'ran', 'skipped')
        group by all
    )
    group by label
),
shown as (
    select label, trouble, count(*) over () as case_count
    from (select distinct label from cells) left join troubles using (label)
    order by trouble desc nulls last, label
    limit most
),
worst as (
    select
        label, run_id,
        arg_min(state, coalesce(list_position(['faulted', 'failed', 'regressed', 'ongoing'], state), 5)) as state
    from cells semi join shown using (label)
    group by all
)
select label, case_count, states
from shown join (select label, map(list(run_id), list(state)) as states from worst group by label) using (label)
order by trouble desc nulls last, label;
