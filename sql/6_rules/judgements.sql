-- All that the rules conclude, for every run, or for one `run` against a `baseline`. The `status` of a row is
--   new, ongoing: a regression, in the run where it first shows or in a later one;
--   unconfirmed: a rise that may be an outlier, and waits for a second night;
--   fixed: a fault that is gone;
--   compared, or a reason why not: how many (`tally`) things of a kind were judged in a case, or could not be.
create macro internal.judgements(run, baseline) as table
with run_lines as materialized (from internal.timeline(run, baseline)),
case_steps as materialized (from internal.case_runs join run_lines using (run_id)),
tensor_steps as materialized (from internal.judged_tensors join run_lines using (run_id)),
stories as materialized (from internal.fault_stories('run_lines', 'case_steps')),
moves as materialized (from internal.tensor_moves('tensor_steps')),
nonfinite_rows as materialized (from internal.new_nonfinite('tensor_steps')),
times as materialized (from internal.timing_rises('run_lines')),
sizes as materialized (from internal.memory_rises('run_lines', 'case_steps')),
worse as (
    from internal.case_failed('case_steps')
    union all by name from internal.case_missing('case_steps')
    union all by name from internal.new_fault('stories')
    union all by name from internal.fault_back('stories')
    union all by name from nonfinite_rows
    union all by name from internal.new_overflow('case_steps', 'nonfinite_rows')
    union all by name from internal.tensor_drift('moves', 'nonfinite_rows')
    union all by name from internal.slower('times')
    union all by name from internal.memory_growth('sizes')
),
concluded as (
    select
        worse.*,
        case when since_run_id is null then 'unconfirmed' when since_run_id = run_id then 'new' else 'ongoing' end
            as status
    from worse join run_lines using (line, step)
    union all by name
    select line, step, status, case_name, signature from stories where status = 'fixed'
    union all by name
    from internal.coverage('case_steps', 'moves', 'nonfinite_rows', 'times', 'sizes')
)
select run_id, concluded.* exclude (line, step) replace (coalesce(baseline, baseline_run_id) as baseline_run_id)
from concluded join run_lines using (line, step)
where baseline is null or (is_pinned and (run <> baseline or tally is not null));
