-- The first tensor of a case that holds NaN or Inf of a kind that it did not hold in its last run.
-- `tensor_steps` names judged tensors on a timeline.
create macro internal.new_nonfinite(tensor_steps) as table
with affected as materialized (
    select * exclude (figures), figures.numel as numel
    from query_table(tensor_steps)
    where case_name in (select case_name from query_table(tensor_steps) where nonfinite > 0)
),
case_nights as (
    select
        line, step, case_name,
        lag(any_value(run_id)) over nights as previous_run_id,
        lag(step) over nights as previous_step,
        lag(bool_or(nonfinite >= 4)) over nights as had_nan
    from affected
    group by line, step, case_name
    window nights as (partition by line, case_name order by step)
),
with_inputs as (
    select
        *,
        role = 'output' and max(nonfinite) filter (role = 'input') over (partition by line, step, case_name, op_key) < 2
            as has_finite_inputs
    from affected
),
compared as (
    select
        *,
        -- Of a tensor never seen before, only NaN says anything, and only in a case that had none.
        coalesce(lag(nonfinite) over history, if(not had_nan, 3, 7)) as before,
        -- A mask may be empty one night, so -Inf is news only if the whole history has none.
        nonfinite & ~(before | coalesce(bit_or(nonfinite) over history & 1, 0)) as gained
    from with_inputs
    semi join (from affected where nonfinite > 0) using (case_name, tensor_key)
    join case_nights using (line, step, case_name)
    cross join settings
    window history as (
        partition by line, case_name, tensor_key order by step rows between history_runs preceding and 1 preceding
    )
),
onsets as (
    select *, gained > 0 and count(*) filter (gained > 0) over history < greatest(known_returns, 1) as is_onset
    from compared
    window history as (
        partition by line, case_name, tensor_key order by step rows between history_runs preceding and 1 preceding
    )
),
spoilt as materialized (
    select
        *,
        last_value(case when is_onset then step when before & ~nonfinite > 0 then 0 end ignore nulls) over (
            partition by line, case_name, tensor_key order by step
        ) as onset_step
    from onsets
    qualify onset_step > 0 and nonfinite > 0
),
-- NaN that spreads, or shows in another block, is the same incident; an operator that makes its own is another.
starts as (
    select * exclude (step), step as since_step
    from spoilt
    where is_onset and (
        has_finite_inputs or is_pinned or not exists (
            from spoilt last
            where last.line = spoilt.line and last.case_name = spoilt.case_name and last.step = spoilt.previous_step
        )
    )
    qualify row_number() over (partition by line, step, case_name order by execution_no) = 1
),
tonight as (select line, step, case_name, count(*) as tensor_count from spoilt group by all)
select
    tonight.line,
    step,
    'new_nonfinite' as kind,
    tonight.case_name,
    tensor_key as subject,
    concat(
        internal.tensor_name(tensor_key), ' holds ',
        concat_ws(' and ', nullif(nan_count, 0) || ' NaN', case when gained & 3 > 0 then inf_count || ' Inf' end),
        ' in ' || internal.counted(numel, 'value'),
        if(has_finite_inputs, ', from finite inputs', ''),
        case when tensor_count > 1 then format('; also in {}', internal.counted(tensor_count - 1, 'other tensor')) end
    ) as detail,
    previous_run_id as baseline_run_id,
    run_id as since_run_id,
    tensor_key
from tonight
asof join starts on starts.line = tonight.line and starts.case_name = tonight.case_name and since_step <= step;
