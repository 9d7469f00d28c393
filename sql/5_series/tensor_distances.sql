-- Each judged tensor with its distance from the run before. Only a tensor that moved keeps its figures. A night of NaN
-- or Inf is left out of the history of the finite nights.
--
-- @stored per step
-- @needs internal.judged_tensors
-- @remembers internal.judged_tensors: last(4 per job, case_name, tensor_key, nonfinite)
create view internal.tensor_distances as
with paired as (
    select
        *,
        lag(figures) over nights as previous,
        lag(run_id) over nights as previous_run_id,
        context is not distinct from lag(context) over nights as has_same_context,
        -- A checksum that changes every night says nothing, and must not hide a move that the statistics show.
        coalesce(
            lag(figures.checksum) over nights <> lag(figures.checksum, 2) over nights
            and lag(figures.checksum, 2) over nights <> lag(figures.checksum, 3) over nights,
            false
        ) as has_restless_bits
    from internal.judged_tensors join internal.timeline using (run_id)
    window nights as (partition by line, job, case_name, tensor_key, nonfinite order by step)
),
relaxed as (
    select * replace (struct_update(figures, is_strict := figures.is_strict and not has_restless_bits) as figures)
    from paired
),
measured as (select *, internal.tensor_distance(figures, previous) as distance from relaxed)
select
    * exclude (context, has_same_context, has_restless_bits, follows_inputs)
    replace (if(distance > 1, figures, null) as figures, if(distance > 1, previous, null) as previous),
    figures.numel as numel,
    coalesce(lag(distance) over nights > 1, false) as follows_move,
    role = 'output' and follows_inputs and has_same_context
    and bool_and(distance is not distinct from 0) filter (role = 'input') over operator as has_same_inputs
from measured
window
    nights as (partition by line, job, case_name, tensor_key, nonfinite order by step),
    operator as (partition by line, step, job, case_name, work_key);
