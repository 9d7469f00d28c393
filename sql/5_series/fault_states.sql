-- One row per job, signature and step of a line in which it was seen, or first known to be gone.
create view internal.fault_states as
with own_faults as (from internal.standing_faults join internal.timeline using (run_id)),
lenders as (from internal.stand_ins),
fault_steps as materialized (from internal.with_lent_history('own_faults', 'lenders')),
-- A fault that names no test may be that of any test that failed with it, so each of those must run again.
blamed as materialized (
    select line, step, job, signature, case_name from fault_steps
    union
    select line, step, job, signature, failed.case_name
    from fault_steps join (from internal.case_steps where is_failed) as failed using (line, step, job)
    where fault_steps.case_name = ''
),
chances as materialized (
    select
        line, step, job, case_name,
        lag(run_id) over nights as run_before,
        -- Some folders exist only on bad nights. Nothing will ever show such a fault to be fixed, yet it can come back.
        count(*) filter (has_fault and outcome is null) over nights = row_number() over nights
        and row_number() over nights < step as is_only_faults
    from internal.case_steps
    semi join blamed using (line, job, case_name)
    where shows_faults
    window nights as (partition by line, job, case_name order by step)
),
reruns as (
    select
        blamed.line, blamed.step, blamed.job, signature,
        min(later.step) as first_rerun_step,
        -- A case that never runs again must not hold the fault open for ever.
        max(least(later.step, blamed.step + history_runs)) as last_rerun_step
    from blamed
    asof left join chances as later
        on later.line = blamed.line and later.job = blamed.job and later.case_name = blamed.case_name
        and later.step > blamed.step
    cross join settings
    group by all
),
sightings as (
    select
        line, step, job, signature, history_runs, known_returns,
        arg_min(
            struct_pack(case_name, base_kernel, kind, error_names, run_before),
            (case_name = '', run_before is null, case_name, fault_id)
        ) as first,
        count(*) as fault_count,
        count(distinct case_name) as case_count,
        if(bool_and(is_only_faults), 1, any_value(history_runs)) as longest_gap,
        any_value(first_rerun_step) as first_rerun_step,
        any_value(last_rerun_step) as last_rerun_step
    from fault_steps
    left join chances using (line, step, job, case_name)
    join reruns using (line, step, job, signature)
    cross join settings
    group by all
),
ended as (
    select
        *,
        case when first_rerun_step is not null then greatest(first_rerun_step, max(last_rerun_step) over seen) end
            as gone_step
    from sightings
    window seen as (partition by line, job, signature order by step)
),
classed as (
    select
        *,
        lag(gone_step) over seen < step as was_gone,
        case
            when lag(step) over seen is null then 'new'
            when was_gone or lag(step + longest_gap) over seen < step then 'back'
            else 'ongoing'
        end as status,
        case when status = 'new' or was_gone then first.run_before end as last_good,
        gone_step < coalesce(lead(step) over seen, gone_step + 1) as is_fixed_after,
        first_value(step) over seen as first_step
    from ended
    window seen as (partition by line, job, signature order by step)
),
counted as (
    select
        *,
        status = 'back' and count(*) filter (status = 'back') over history >= greatest(known_returns, 1) as is_return
    from classed
    window history as (partition by line, job, signature
        order by step range between history_runs preceding and 1 preceding)
),
spells as (
    select
        *,
        arg_max({step: step, last_good: last_good}, step) filter (status <> 'ongoing') over seen as spell,
        arg_max({step: step, status: status}, step) filter (status <> 'ongoing' and not is_return) over seen as reported
    from counted
    window seen as (partition by line, job, signature order by step)
)
select
    line,
    state.step,
    job,
    signature,
    state.status,
    first.case_name,
    first.base_kernel,
    first.kind as fault_kind,
    first.error_names,
    if(state.status = 'fixed', 0, fault_count) as fault_count,
    if(state.status = 'fixed', 0, case_count) as case_count,
    reported.step <> spell.step as is_intermittent,
    first_step,
    states.step as seen_step,
    spell.step as since_step,
    spell.last_good as last_good_run_id,
    reported.step as reported_step,
    reported.status as reported_status
from (
    select *, {step: step, status: status} as state from spells
    union all
    select *, {step: gone_step, status: 'fixed'} from spells where is_fixed_after
) as states;
