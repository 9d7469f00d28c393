-- The first tensor of a case that holds NaN or Inf of a kind that it did not hold in its last run.
--
-- @adds to internal.worse
-- @order 30
-- @title NaN or Inf
-- @evidence internal.tensor_evidence
-- @bars NaN and Inf values in {subject}
-- @stored per step
-- @needs internal.nonfinite_tensors
-- @remembers internal.nonfinite_tensors: before & ~nonfinite > 0
--   or step = max(step) over (partition by line, job, case_name)
--   or bool_or(gained > 0)
--   over (partition by line, job, case_name order by step groups between current row and 1 following)
create view internal.new_nonfinite as
with onsets as (
    select *, gained > 0 and count(*) filter (gained > 0) over history < greatest(known_returns, 1) as is_onset
    from internal.nonfinite_tensors cross join settings
    window history as (
        partition by line, job, case_name, tensor_key order by step
        range between coalesce(step - history_step, 0) preceding and 1 preceding
    )
),
spoilt as materialized (
    select
        *,
        last_value(case when is_onset then step when before & ~nonfinite > 0 then 0 end ignore nulls) over (
            partition by line, job, case_name, tensor_key order by step
        ) as onset_step
    from onsets
    qualify onset_step > 0 and nonfinite > 0
),
-- NaN that spreads, or shows in another block, is the same incident; an operator that makes its own is another.
starts as (
    select
        * exclude (step),
        step as since_step,
        arg_min(is_delivered and has_finite_inputs is not true, execution_no) over (
            partition by line, step, job, case_name, rank
        ) as came_from_another_rank
    from spoilt
    where is_onset and (
        has_finite_inputs or is_pinned or not exists (
            from spoilt last
            where (last.line, last.job, last.case_name, last.step)
                = (spoilt.line, spoilt.job, spoilt.case_name, spoilt.previous_step)
        )
    )
),
origins as (
    from starts
    qualify
        row_number() over (partition by line, since_step, job, case_name order by came_from_another_rank, execution_no)
        = 1
),
tonight as (select line, step, job, case_name, count(*) as tensor_count from spoilt group by all)
select
    tonight.line,
    step,
    'new_nonfinite' as kind,
    tonight.job,
    tonight.case_name,
    tensor_key as subject,
    concat(
        coalesce(name, internal.tensor_name(tensor_key)),
        if(
            nan_count is null and inf_count is null,
            ' is from a call in which the device flagged NaN or Inf',
            concat(
                if(was_counted, ' holds ', ' holds at least '),
                concat_ws(' and ', nullif(nan_count, 0) || ' NaN', if(gained & 3 > 0, inf_count || ' Inf', null)),
                ' in ' || internal.counted(numel, 'value'),
                if(has_finite_inputs, coalesce('; the cause is unknown: ' || blind_spot, ', from finite inputs'), '')
            )
        ),
        case when tensor_count > 1 then format('; also in {}', internal.counted(tensor_count - 1, 'other tensor')) end
    ) as detail,
    previous_run_id as baseline_run_id,
    run_id as since_run_id,
    tensor_key,
    'case' as explains
from tonight
asof join origins
    on origins.line = tonight.line and origins.job = tonight.job and origins.case_name = tonight.case_name
    and since_step <= step;
