-- One row per kernel, comparing its time in the profiles of two runs. The kernel that added the most time in `run_b`
-- comes first. Collectives come last, because their time includes waiting for other ranks. Only cases and ranks that
-- have a profile in both runs are compared.
--
-- rank: As in `profiles`.
-- name: The kernel. For a collective, the numbers of its group are removed from the name.
-- added_us: The time that it added. Negative means that it saved time. It is computed from the median launch and the
--   number of launches. If the runs profiled different numbers of steps, `run_a` is scaled to the steps of `run_b`.
-- status: `slower`, `faster`, `same` (within noise), `new` or `gone`.
-- cause: `slower kernel`, `more launches`, `more waiting`, `moved to the AI CPU`, `new kernel`, `new cast`, `new layout
--   change` or `other shapes or types`; `faster kernel`, `fewer launches` or `less waiting`.
-- launch_count_a: Launches in `run_a`.
-- launch_count_b: Launches in `run_b`.
-- typical_us_a: The median time of a launch in `run_a`. For collectives, and at profiler level 0, it is the mean.
-- typical_us_b: The same in `run_b`.
-- added_wait_us: How much the idle time before its launches grew. It is part of `added_us` only if it is larger than
--   the noise.
-- op_type: Operator type.
-- task_type: What ran it, as in `kernel_times`.
-- input_shapes: As in `kernel_times`. Null if either run has none: kernels then pair by name alone.
-- input_dtypes: As in `kernel_times`.
-- input_formats: As in `kernel_times`.
-- is_communication: True for a collective.
create macro kernel_diff(run_a, run_b) as table
with both_runs as (from internal.kernel_sides(run_a, run_b))
select * exclude (pair_no, whole_us, whole_wait_us)
from internal.kernel_changes('both_runs')
order by is_communication, added_us desc, job, case_name, rank, name, input_shapes, input_dtypes, input_formats;
