-- An Opdebug overflow record in a case whose last run had none. In that mode tensors are dumped only when they
-- overflow, so they have no history of their own. It is a `new_nonfinite`, unless the case already has one.
--
-- @adds to internal.worse
-- @stored per step
-- @remembers internal.case_runs: ran
--   and step >= max(step) filter (ran and overflow_count is null) over (partition by line, job, case_name)
-- @remembers internal.new_nonfinite: false
-- @remembers internal.stand_ins: false
create view internal.new_overflow as
with nights as (
    select
        line, step, run_id, job, case_name, overflow_count,
        max(step) filter (overflow_count is null) over earlier as clean_step,
        arg_max(run_id, step) filter (overflow_count is null) over earlier as clean_run_id
    from internal.case_steps semi join (from internal.case_runs where overflow_count > 0) using (case_name)
    where ran
    window earlier as (partition by line, job, case_name order by step)
),
streaks as (
    select *, first_value(run_id) over (partition by line, job, case_name, clean_step order by step) as since_run_id
    from nights
    where overflow_count is not null and clean_step is not null
)
select
    line,
    step,
    'new_nonfinite' as kind,
    job,
    case_name,
    'overflow' as subject,
    'Opdebug recorded ' || internal.counted(overflow_count, 'overflow') as detail,
    clean_run_id as baseline_run_id,
    since_run_id,
    'case' as explains
from streaks anti join internal.new_nonfinite using (line, step, case_name);
