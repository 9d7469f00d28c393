-- For each row of the named table, with `job`, `from_run` and `to_run`: the facts of that job that differ. A fact that
-- only one of the runs shows is unknown, not changed. A package is gone or new only where both runs list their
-- packages.
create macro internal.changes_between(pairs) as table
with asked as materialized (select distinct job, from_run, to_run from query_table(pairs)),

sides as (
    select
        job, from_run, to_run, fact,
        any_value(value) filter (run_id = from_run) as value_a,
        any_value(value) filter (run_id = to_run) as value_b
    from (select distinct job, from_run, to_run, unnest([from_run, to_run]) as run_id from asked)
    join internal.job_facts using (run_id, job)
    where fact <> 'url'
    group by all
),

differing as (
    select *, split_part(fact, '.', 1) as family
    from sides
    window listing as (partition by job, from_run, to_run, family)
    qualify value_a is distinct from value_b and if(
        family = 'package', count(value_a) over listing > 0 and count(value_b) over listing > 0, value_a <> value_b
    )
)

select
    job, from_run, to_run, fact, value_a, value_b,
    list_position(['commit', 'cann', 'cann_build', 'driver', 'image', 'image_digest', 'soc', 'host', 'package'], family)
        as place
from differing
window pair as (partition by job, from_run, to_run)
-- Some facts only say again what another has said.
qualify case fact
    when 'commit' then not bool_or(starts_with(fact, 'commit.'))
        over (partition by job, from_run, to_run, left(value_b, 7))
    when 'cann_build' then not bool_or(fact = 'cann') over pair
    when 'image_digest' then not bool_or(fact = 'image') over pair
    else true
end;
