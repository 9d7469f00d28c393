-- All that the rules conclude, for every run, or for the pinned one alone. The `status` of a row is
--   new, ongoing: a regression, in the run where it first shows or in a later one;
--   unconfirmed: a rise that may be an outlier, and waits for a second night;
--   fixed: a fault that is gone.
create view internal.judgements as
with concluded as (
    select
        worse.*,
        changes,
        case when since_run_id is null then 'unconfirmed' when since_run_id = run_id then 'new' else 'ongoing' end
            as status
    from internal.with_known_issues as worse
    join internal.timeline using (line, step)
    left join internal.regression_changes using (line, step, job, baseline_run_id, since_run_id)
    union all by name
    select line, step, status, job, case_name, signature from internal.fault_stories where status = 'fixed'
),
pin as (select arg_max(run_id, step) as run_id from internal.timeline where line = 'pinned' and not is_pinned)
select
    tonight.run_id,
    concluded.* exclude (line, step) replace (
        coalesce(pin.run_id, baseline_run_id) as baseline_run_id, coalesce(job, '') as job
    )
from concluded join internal.timeline as tonight using (line, step) cross join pin
where pin.run_id is null or (is_pinned and tonight.run_id <> pin.run_id);
