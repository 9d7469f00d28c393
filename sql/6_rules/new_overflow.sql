-- An Opdebug overflow record in a case whose last run had none. In that mode tensors are dumped only when they
-- overflow, so they have no history of their own. It is a `new_nonfinite`, unless `nonfinite_rows` already has one.
create macro internal.new_overflow(case_steps, nonfinite_rows) as table
with recorded as (select run_id, case_name, count(*) as record_count from overflows group by all),
nights as (
    select
        line, step, run_id, case_name, record_count,
        max(step) filter (record_count is null) over earlier as clean_step,
        arg_max(run_id, step) filter (record_count is null) over earlier as clean_run_id
    from query_table(case_steps) semi join recorded using (case_name) left join recorded using (run_id, case_name)
    where ran
    window earlier as (partition by line, case_name order by step)
),
streaks as (
    select *, first_value(run_id) over (partition by line, case_name, clean_step order by step) as since_run_id
    from nights
    where record_count is not null and clean_step is not null
)
select
    line,
    step,
    'new_nonfinite' as kind,
    case_name,
    'overflow' as subject,
    'Opdebug recorded ' || internal.counted(record_count, 'overflow') as detail,
    clean_run_id as baseline_run_id,
    since_run_id
from streaks anti join query_table(nonfinite_rows) using (line, step, case_name);
