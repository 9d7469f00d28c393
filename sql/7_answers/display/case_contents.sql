-- One row: how a case ended in a run, and which pages of the dashboard have something on it.
create macro internal.case_contents(run, wanted_job, wanted_case) as table
with recorded as (
    select run_id, job, case_name, 'tensors' as page from internal.tensor_figures
    union all select run_id, job, case_name, 'memory' from memory_peaks
    union all select run_id, job, case_name, 'timing' from internal.measurements where family = 'time'
    union all
    select run_id, job, case_name, 'performance' from internal.measurements where measure in ('metric', 'profile')
)
select
    any_value(state) as state,
    any_value(message) as message,
    coalesce(list(distinct page order by page) filter (page is not null), []) as pages
from (
    from recorded
    union all by name select run_id, job, case_name, state from internal.case_states
    union all by name select run_id, job, case_name, message from cases where is_final
)
where run_id = run and job = wanted_job and case_name = wanted_case;
