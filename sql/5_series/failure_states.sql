-- One row per job, signature and step of a line in which a root failure was seen, or first known to be gone.
-- `reported_run_id` is where the gate reported this spell of it; null if it was there from the job's first run.
--
-- @stored per step
-- @remembers internal.failure_sightings: true
-- @remembers internal.stand_ins: false
-- @remembers internal.case_runs: false
create view internal.failure_states as
with own_steps as materialized (from internal.failure_sightings join internal.timeline using (run_id)),

-- A pinned run's job that has no history of its own is lent one.
steps as materialized (
    from own_steps
    union all
    select earlier.* replace (lent.job as job)
    from own_steps as earlier
    join internal.stand_ins as lent on (lent.line, lent.history_job, lent.case_name) = (earlier.line, earlier.job, '')
    where not is_pinned
),

-- A job that died may not have come as far as the failure, so only a whole run shows it to be gone.
job_runs as materialized (
    select
        line, step, job, run_id,
        row_number() over nights as run_no,
        has_died,
        count(*) filter (not has_died) over nights as whole_runs,
        coalesce(lag(if(has_died, null, run_id) ignore nulls) over nights, lag(run_id) over nights) as run_before,
        lag(is_unexamined) over nights as follows_unexamined
    from steps
    where signature is null
    window nights as (partition by line, job order by step)
),

-- A log folder that outlives its job shows the same lines again.
sightings as (
    select job_runs.*, signature, kind, case_name, is_in_test, summary, failure_count, case_count
    from steps
    join job_runs using (line, step, job)
    where signature is not null
    qualify last_logged_at is null or row_number()
        over (partition by line, job, signature, last_logged_at order by step) = 1
),

classed as (
    select
        *,
        case
            when lag(step) over seen is null then 'new'
            when whole_runs - (not has_died)::int = lag(whole_runs) over seen then 'ongoing'
            else 'back'
        end as status,
        first_value(run_id) over seen as first_run_id,
        lead(step) over seen as next_step
    from sightings
    window seen as (partition by line, job, signature order by step)
),

counted as (
    select
        classed.*,
        status = 'back' and count(*) filter (status = 'back') over history >= greatest(known_returns, 1)
            as is_known_return
    from classed
    cross join settings
    window history as (partition by line, job, signature
        order by run_no range between history_runs preceding and 1 preceding)
),

spells as (
    select
        *,
        arg_max({run_id: run_id, last_good: run_before, is_doubtful: follows_unexamined}, step)
            filter (status <> 'ongoing')
            over seen as spell,
        arg_max({run_id: if(run_before is null, null, run_id)}, step)
            filter (status <> 'ongoing' and not is_known_return)
            over seen as reported
    from counted
    window seen as (partition by line, job, signature order by step)
),

states as (
    select line, step, run_id, status, failure_count, case_count, spells from spells
    union all
    select later.line, later.step, later.run_id, 'fixed', 0, 0, spells
    from spells
    join job_runs as later on (later.line, later.job, later.whole_runs) = (spells.line, spells.job,
        spells.whole_runs + 1)
    left join internal.case_runs as rerun
        on (rerun.run_id, rerun.job, rerun.case_name) = (later.run_id, later.job, spells.case_name) and rerun.ran
    where not later.has_died and coalesce(later.step < next_step, true) and (not is_in_test or rerun.ran)
)

select
    line, step, run_id, spells.job, spells.signature, status, spells.kind, spells.case_name, spells.summary,
    failure_count, case_count, spells.first_run_id,
    spells.spell.run_id as since_run_id,
    spells.spell.last_good as last_good_run_id,
    spells.spell.is_doubtful as is_last_good_unexamined,
    spells.reported.run_id as reported_run_id
from states;
