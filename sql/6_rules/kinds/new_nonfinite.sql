-- The first tensor of a case that holds NaN or Inf of a kind that it did not hold in its last run.
--
-- @adds to internal.worse
-- @order 30
-- @title NaN or Inf
-- @evidence internal.tensor_evidence
-- @bars NaN and Inf values in {subject}
-- @stored per step
-- @remembers internal.nonfinite_tensors: before & ~nonfinite > 0 or step = max(step) over (partition by line, case_name)
--   or bool_or(gained > 0) over (partition by line, case_name order by step groups between current row and 1 following)
create view internal.new_nonfinite as
with onsets as (
    select *, gained > 0 and count(*) filter (gained > 0) over history < greatest(known_returns, 1) as is_onset
    from internal.nonfinite_tensors cross join settings
    window history as (
        partition by line, case_name, tensor_key order by step
        range between coalesce(step - history_step, 0) preceding and 1 preceding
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
