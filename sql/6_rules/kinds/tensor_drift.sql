-- The first tensor of a case that moved although it was steady, or although its operator's inputs did not.
--
-- @adds to internal.worse
-- @order 40
-- @title Drift
-- @evidence internal.tensor_evidence
-- @chart Estimated distance from {baseline}, %
-- @stored per step
-- @needs internal.tensor_moves
-- @remembers internal.tensor_moves: distance > 1 and step >= coalesce(
--     max(step) filter (distance > 1 and not goes_back and step <= last_step - history_runs)
--     over (partition by line, job, case_name, tensor_key, nonfinite), 0)
-- @remembers internal.new_nonfinite: true
create view internal.tensor_drift as
with nights as materialized (
    from internal.tensor_moves
    semi join (from internal.tensor_moves where is_unusual) using (line, job, case_name, tensor_key)
),
swings as (
    select *, count(*) filter (not goes_back) over tensor as swing
    from nights
    where distance > 1
    window tensor as (partition by line, job, case_name, tensor_key, nonfinite order by step)
),
-- Going back is a repair; going back on the repair is drift again.
repairs as (
    select
        *,
        row_number() over (partition by line, job, case_name, tensor_key, nonfinite, swing order by step) % 2 = 0
        and not is_pinned as is_repair
    from swings
),
spoilt as (select distinct line, step, job, case_name from internal.new_nonfinite),
-- A NaN upstream moves finite tensors too, and is reported as such.
events as (
    select
        line, step, job, case_name, tensor_key, nonfinite, is_repair,
        is_unusual and not is_repair and (not follows_move or goes_back or is_pinned)
        and (is_determined or spoilt.step is null) as is_drift,
        run_id, previous_run_id, previous, figures, is_determined
    from repairs left join spoilt using (line, step, job, case_name)
),
drifted as (
    select
        nights.line, nights.step, nights.job, nights.case_name, nights.tensor_key, nights.execution_no, event,
        arg_min(nights.is_delivered and not event.is_determined, nights.execution_no) over (
            partition by nights.line, nights.step, nights.job, nights.case_name, event.step, nights.rank
        ) as came_from_another_rank
    from nights
    cross join settings
    asof join (from events where is_drift or is_repair) event
        on event.line = nights.line and event.case_name = nights.case_name and event.tensor_key = nights.tensor_key
        and event.job = nights.job and event.nonfinite = nights.nonfinite and event.step <= nights.step
    where event.is_drift and nights.step < event.step + history_runs
),
firsts as (
    select
        line, step, job, case_name, arg_min(event, (came_from_another_rank, execution_no)) as first,
        count(*) as tensor_count
    from drifted
    group by line, step, job, case_name, event.step
)
select
    line,
    step,
    'tensor_drift' as kind,
    job, case_name,
    first.tensor_key as subject,
    concat(
        coalesce(first.figures.name, internal.tensor_name(first.tensor_key)), ' ',
        internal.drift_text(first.figures, first.previous),
        case
            when first.figures.blind_spot is not null then '; the cause is unknown: ' || first.figures.blind_spot
            when not first.is_determined then null
            when coalesce(first.figures.digest, first.figures.checksum) is null
                then ' while the statistics of its inputs stayed the same'
            else ' while its inputs stayed the same'
        end,
        if(tensor_count > 1, format('; {} moved with it', internal.counted(tensor_count - 1, 'later tensor')), '')
    ) as detail,
    first.previous_run_id as baseline_run_id,
    first.run_id as since_run_id,
    first.tensor_key as tensor_key,
    'case' as explains
from firsts;
