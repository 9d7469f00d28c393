-- One row per kernel of two runs' profiles, with the one that added most time in `run_b` on top. Collectives come
-- last, since their time includes waiting for other ranks. Only cases and ranks that both runs profiled are compared.
--
-- rank: As in `profiles`.
-- name: The kernel. A collective's name has lost the numbers of its group.
-- added_us: The time that it added, from the median launch and the number of launches; negative if it saved time.
--   If the runs profiled different numbers of steps, `run_a` is scaled to those of `run_b`.
-- status: `slower`, `faster`, `same` (within noise), `new` or `gone`.
-- cause: `slower kernel`, `more launches`, `more waiting`, `moved to the AI CPU`, `new kernel`, `new cast`,
--   `new layout change` or `other shapes or types`; `faster kernel`, `fewer launches` or `less waiting`.
-- launch_count_a: Launches in `run_a`.
-- launch_count_b: Launches in `run_b`.
-- typical_us_a: The median launch in `run_a`; the mean for collectives and at profiler level 0.
-- typical_us_b: The same in `run_b`.
-- added_wait_us: How much the gaps before its launches grew. It is part of `added_us` only if it is beyond noise.
-- op_type: Operator type.
-- task_type: What ran it, as in `kernel_times`.
-- input_shapes: As in `kernel_times`. Null if either run has none: kernels then pair by name alone.
-- input_dtypes: As in `kernel_times`.
-- input_formats: As in `kernel_times`.
-- is_communication: A collective.
create macro kernel_diff(run_a, run_b) as table
with both_runs as (from internal.kernel_sides(run_a, run_b))
select * exclude (pair_no, whole_us, whole_wait_us)
from internal.kernel_changes('both_runs')
order by is_communication, added_us desc, job, case_name, rank, name, input_shapes, input_dtypes, input_formats;
