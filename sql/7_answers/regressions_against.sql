-- The regressions that `run` would have if it came right after `baseline`, which may be of another series.
-- The runs before the baseline still tell what is random, flaky or noise.
--
-- baseline_run_id: The baseline.
-- kind: As in `regressions`.
-- subject: What got worse.
-- detail: The finding in words.
-- signature: Of a fault; joins to `faults` and `fault_history`.
-- tensor_key: Of a tensor; joins to `tensors` and `tensor_history`.
-- metric: Of a time, as in `timing_history`; or `peak_bytes` or `live_bytes`.
-- value: That time or size.
-- baseline_value: What it usually is.
-- changes: What differs in its job between the baseline and this run, in words; the macro `changes` has all of it.
-- known_as: The reason and link of the known issue that mutes it; null if none does.
-- incident_id: Its cause; joins to `incidents`.
create macro regressions_against(run, baseline) as table
select
    run_id, baseline_run_id, kind, case_name, subject, detail, signature, tensor_key, metric, value, baseline_value,
    job, changes, known_as, incident_id
from internal.judgements_against(run, baseline)
where status = 'new' and run_id = run;
