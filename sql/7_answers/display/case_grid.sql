-- The cases of the runs `run_ids`, those with the latest trouble first, with their state by run: `most` of them, after
-- the first `skipped`. Their label holds the text `containing`, and they are of `only_job` unless that is null.
-- `marks` names the `run_id`, `job`, `case_name` and `state` of regressions: `regressed`, `ongoing` or `known`. A case
-- is `known` if known issues mute all its regressions. `case_count` is how many cases there are in all.
create macro internal.case_grid(run_ids, marks, containing, only_job, most, skipped) as table
with marked as materialized (
    select run_id, job, case_name, arg_min(state, list_position(['regressed', 'ongoing', 'known'], state)) as mark
    from query_table(marks)
    group by all
),
cells as not materialized (
    select
        run_id, job, case_name,
        if(state in ('faulted', 'failed') and mark is distinct from 'known', state, coalesce(mark, state)) as state
    from (from internal.case_states where list_contains(run_ids, run_id))
    full join marked using (run_id, job, case_name)
    where job = coalesce(only_job, job)
        and (containing = '' or contains(lower(internal.case_label(job, case_name)), lower(containing)))
),
troubles as (
    select
        job, case_name,
        list(
            (run_no, case state when 'retried' then 1 when 'known' then 2 when 'ongoing' then 3 else 4 end)
            order by run_no desc
        ) as trouble
    from cells join internal.run_order using (run_id)
    where state not in ('passed', 'ran', 'skipped')
    group by all
),
shown as (
    select job, case_name, trouble, count(*) over () as case_count
    from (select distinct job, case_name from cells) left join troubles using (job, case_name)
    order by trouble desc nulls last, job, case_name
    limit most offset skipped
)
select job, case_name, case_count, map(list(run_id), list(state)) as states
from shown join cells using (job, case_name)
group by job, case_name, case_count, trouble
order by trouble desc nulls last, job, case_name;
