-- One row per regression and later run that still has it. A failure, fault or NaN lasts until it is repaired. A missing
-- case or a drift is accepted after `settings.history_runs` runs, and a time or size after half as many.
--
-- since_run_id: The run in which `regressions` has it.
-- baseline_run_id: As in `regressions`.
-- kind: As in `regressions`.
-- subject: What got worse.
-- detail: The finding in words.
-- signature: Of a fault; joins to `faults` and `fault_history`.
-- tensor_key: Of a tensor; joins to `tensors` and `tensor_history`.
-- metric: Of a time, as in `timing_history`; or `peak_bytes` or `live_bytes`.
-- value: That time or size.
-- baseline_value: What it usually is.
-- changes: As in `regressions`, between the baseline and `since_run_id`.
-- known_as: The reason and link of the known issue that mutes it; null if none does.
-- incident_id: Its cause; joins to `incidents`.
create view ongoing_regressions as
select
    run_id, since_run_id, baseline_run_id, kind, case_name, subject, detail,
    signature, tensor_key, metric, value, baseline_value, job, changes, known_as, incident_id
from internal.judgements
where status = 'ongoing';
