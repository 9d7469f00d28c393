-- One row per regression and later run that still has it. A failure, fault or NaN stays until it is fixed. A missing
-- case or a drift is accepted as normal after `settings.history_runs` runs. A time or memory size is accepted when it
-- has become the usual value.
--
-- since_run_id: The run in which it was new. `regressions` has it in that run.
-- baseline_run_id: As in `regressions`.
-- kind: As in `regressions`.
-- subject: What got worse.
-- detail: The regression, in words.
-- signature: For a fault: its signature. Joins to `faults` and `fault_history`.
-- tensor_key: For a tensor: its key. Joins to `tensors` and `tensor_history`.
-- metric: The name of the number that got worse. See `timing_history` and `metric_history`. For memory it is
--   `peak_bytes` or `live_bytes`.
-- value: The value of that number in this run.
-- baseline_value: The usual value of that number.
-- changes: What changed in its job between the baseline run and `since_run_id`.
-- known_as: If a known issue covers it: the reason and link of that issue. It then does not fail the gate.
-- incident_id: The incident that it belongs to. Joins to `incidents`.
create view ongoing_regressions as
select
    run_id, since_run_id, baseline_run_id, kind, case_name, subject, detail,
    signature, tensor_key, metric, value, baseline_value, job, changes, known_as, incident_id
from internal.judgements
where status = 'ongoing';
