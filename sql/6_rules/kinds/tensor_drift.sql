-- The first tensor of a case that moved although it was steady, or although its operator's inputs did not.
--
-- @adds to internal.worse
-- @order 40
-- @title Drift
-- @evidence internal.tensor_evidence
-- @chart Estimated distance from {baseline}, %
-- @stored per step
-- @remembers internal.tensor_moves: distance > 1 and step >= coalesce(
--     max(step) filter (distance > 1 and not goes_back and step <= last_step - history_runs)
--     over (partition by line, case_name, tensor_key, nonfinite), 0)
-- @remembers internal.new_nonfinite: true
create view internal.tensor_drift as
with nights as materialized (
    from internal.tensor_moves
    semi join (from internal.tensor_moves where is_unusual) using (line, case_name, tensor_key)
),
swings as (
    select *, count(*) filter (not goes_back) over tensor as swing
    from nights
    where distance > 1
    window tensor as (partition by line, case_name, tensor_key, nonfinite order by step)
),
-- Going back is a repair; going back on the repair is drift again.
repairs as (
    select
        *,
        row_number() over (partition by line, case_name, tensor_key, nonfinite, swing order by step) % 2 = 0
        and not is_pinned as is_repair
    from swings
),
spoilt as (select distinct line, step, case_name from internal.new_nonfinite),
-- A NaN upstream moves finite tensors too, and is reported as such.
events as (
    select
        line, step, case_name, tensor_key, nonfinite, is_repair,
        is_unusual and not is_repair and (not follows_move or goes_back or is_pinned)
        and (is_determined or spoilt.step is null) as is_drift,
        run_id, previous_run_id, previous, figures, is_determined
    from repairs left join spoilt using (line, step, case_name)
),
drifted as (
    select nights.line, nights.step, nights.case_name, nights.tensor_key, nights.execution_no, event
    from nights
    cross join settings
    asof join (from events where is_drift or is_repair) event
        on event.line = nights.line and event.case_name = nights.case_name and event.tensor_key = nights.tensor_key
        and event.nonfinite = nights.nonfinite and event.step <= nights.step
    where event.is_drift and nights.step < event.step + history_runs
),
firsts as (
    select line, step, case_name, arg_min(event, execution_no) as first, count(*) as tensor_count
    from drifted
    group by line, step, case_name, event.step
)
select
    line,
    step,
    'tensor_drift' as kind,
    case_name,
    first.tensor_key as subject,
    concat(
        internal.tensor_name(first.tensor_key), ' ', internal.drift_text(first.figures, first.previous),
        if(first.is_determined, ' while its inputs stayed the same', ''),
        if(tensor_count > 1, format('; {} moved with it', internal.counted(tensor_count - 1, 'later tensor')), '')
    ) as detail,
    first.previous_run_id as baseline_run_id,
    first.run_id as since_run_id,
    first.tensor_key as tensor_key
from firsts;
