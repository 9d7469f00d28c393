-- One row per call in msprobe's `stack.json` or `construct.json`: where in the model it was made. A backward call with
-- no stack of its own has that of its forward call.
--
-- rank: Rank of a distributed job.
-- step: Iteration.
-- module: The call of the module that encloses it.
-- source_line: The innermost frame outside msprobe and the framework: path, line, function and code.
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
