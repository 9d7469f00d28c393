-- One row per step and thing that it measured, by the `subject` that a regression would have. A tensor has no value.
create view internal.remeasured as
select line, step, job, case_name, metric as subject, value * scale as value from internal.levels
union all
select line, step, job, case_name, tensor_key, null from internal.judged_tensors join internal.timeline using (run_id);
