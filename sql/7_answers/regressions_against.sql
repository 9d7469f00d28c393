-- One row per regression that `run` would have if it came right after `baseline`. The baseline can be from another
-- series. The runs before the baseline are still used, to learn what is random, flaky or noise.
--
-- baseline_run_id: The baseline.
-- kind: As in `regressions`.
-- subject: What got worse.
-- detail: The regression, in words.
-- signature: For a fault: its signature. Joins to `faults` and `fault_history`.
-- tensor_key: For a tensor: its key. Joins to `tensors` and `tensor_history`.
-- metric: The name of the number that got worse. See `timing_history` and `metric_history`. For memory it is
--   `peak_bytes` or `live_bytes`.
-- value: The value of that number in this run.
-- baseline_value: The usual value of that number.
-- changes: What changed in its job since the baseline run, such as the commit or the CANN version. The macro `changes`
--   gives the full list.
-- known_as: If a known issue covers it: the reason and link of that issue. It then does not fail the gate.
-- incident_id: The incident that it belongs to. Joins to `incidents`.
create macro regressions_against(run, baseline) as table
select
    run_id, baseline_run_id, kind, case_name, subject, detail, signature, tensor_key, metric, value, baseline_value,
    job, changes, known_as, incident_id
from internal.judgements_against(run, baseline)
where status = 'new' and run_id = run;
