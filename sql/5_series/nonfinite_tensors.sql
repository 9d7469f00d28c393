-- One row per tensor that holds NaN or Inf, or did in its last run, with the kinds that it has `gained`.
-- `history_step` is where its history begins.
--
-- @stored per step
-- @needs internal.judged_tensors
-- @remembers internal.judged_tensors: last(history_runs + 1 per job, case_name, tensor_key)
create view internal.nonfinite_tensors as
with affected as materialized (
    select
        * exclude (figures), figures.numel as numel, figures.name as name, figures.blind_spot as blind_spot,
        -- A tool's statistics may show only that there is a NaN or Inf.
        figures.digest is not null as was_counted
    from internal.judged_tensors join internal.timeline using (run_id)
    where (job, case_name) in (select (job, case_name) from internal.judged_tensors where nonfinite > 0)
),
case_nights as (
    select
        line, step, job, case_name,
        lag(any_value(run_id)) over nights as previous_run_id,
        lag(step) over nights as previous_step,
        lag(bool_or(nonfinite >= 4)) over nights as had_nan
    from affected
    group by line, step, job, case_name
    window nights as (partition by line, job, case_name order by step)
),
with_inputs as (
    select
        *,
        role = 'output' and max(nonfinite) filter (role = 'input') over operator < 2 as has_finite_inputs
    from affected
    window operator as (partition by line, step, job, case_name, work_key)
),
compared as (
    select
        *,
        -- Of a tensor never seen before, only NaN says anything, and only in a case that had none.
        coalesce(lag(nonfinite) over history, if(not had_nan, 3, 7)) as before,
        -- A mask may be empty one night, so -Inf is news only if the whole history has none.
        nonfinite & ~(before | coalesce(bit_or(nonfinite) over history & 1, 0)) as gained,
        lag(nonfinite) over history > 0 as was_nonfinite,
        min(step) over history as history_step
    from with_inputs
    semi join (from affected where nonfinite > 0) using (job, case_name, tensor_key)
    join case_nights using (line, step, job, case_name)
    cross join settings
    window history as (
        partition by line, job, case_name, tensor_key order by step rows between history_runs preceding and 1 preceding
    )
)
select
    line, step, run_id, is_pinned, job, case_name, tensor_key, execution_no, nan_count, inf_count, numel, nonfinite,
    before, gained, has_finite_inputs, previous_run_id, previous_step, history_step, rank, is_delivered, name,
    blind_spot, was_counted
from compared
where nonfinite > 0 or was_nonfinite;
