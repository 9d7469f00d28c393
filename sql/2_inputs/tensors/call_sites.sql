-- One row per call that msprobe recorded, with its place in the model's code. It comes from `stack.json` and
-- `construct.json`. A backward call with no stack of its own gets the stack of its forward call.
--
-- rank: The rank of the process in a distributed job.
-- step: The step of the training or serving loop.
-- module: The call of the module in which this call was made.
-- source_line: The path, line, function and code that made the call. It is the innermost frame outside msprobe and the
--   framework.
-- stack: All frames, innermost first.
create view call_sites as
with calls as (
    select run_id, job, case_name, rank, step, op_name, any_value(module) as module, any_value(stack) as frames
    from internal.stored_call_notes
    group by all
),

stacked as (
    select
        * exclude (frames),
        string_split(coalesce(frames, max(frames) over either_pass), chr(10)) as stack
    from calls
    window either_pass as (partition by run_id, job, case_name, rank, step, replace(op_name, '.backward', '.forward'))
)

select
    * exclude (stack),
    coalesce(
        list_filter(
            stack,
            lambda frame: not regexp_matches(frame, '^[^:]*((^|/)msprobe/|-packages/(torch|torch_npu|mindspore)/)')
        )[1],
        stack[1]
    ) as source_line,
    stack
from stacked;
