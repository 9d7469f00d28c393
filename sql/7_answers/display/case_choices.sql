-- Every case of the open runs. First come those that went wrong in `run`, and last those that it lacks.
create macro internal.case_choices(run) as table
select job, case_name
from (
    select run_id, job, case_name, state from internal.case_states
    union all by name
    select run_id, job, case_name, 'failed' as state from internal.judgements where status in ('new', 'ongoing')
    union all by name
    select run_id, job, case_name, 'ran' as state from failures
)
group by all
order by
    min(case when run_id <> run then 3 when state = 'faulted' then 0 when state = 'failed' then 1 else 2 end),
    job, case_name;
