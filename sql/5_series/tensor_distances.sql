-- Each judged tensor with its distance from the run before. Only a tensor that moved keeps its figures. A night of NaN
-- or Inf is left out of the history of the finite nights.
--
-- @stored per step
-- @remembers internal.judged_tensors: last(2 per case_name, tensor_key, nonfinite)
create view internal.tensor_distances as
with paired as (
    select *, lag(figures) over nights as previous, lag(run_id) over nights as previous_run_id
    from internal.judged_tensors join internal.timeline using (run_id)
    window nights as (partition by line, case_name, tensor_key, nonfinite order by step)
),
measured as (select *, internal.tensor_distance(figures, previous) as distance from paired)
select
    * replace (if(distance > 1, figures, null) as figures, if(distance > 1, previous, null) as previous),
    figures.numel as numel,
    coalesce(lag(distance) over nights > 1, false) as follows_move,
    role = 'output' and bool_and(distance is not distinct from 0) filter (role = 'input') over operator
        as has_same_inputs
from measured
window
    nights as (partition by line, case_name, tensor_key, nonfinite order by step),
    operator as (partition by line, step, case_name, op_key);
