-- One row per regression, in the run where it first appears. A regression is one thing that is worse than in the
-- earlier runs of its series. Later runs do not change a row. There is one exception, `incident_id`, which changes if a
-- card becomes suspect. This view does not read tensor values.
--
-- baseline_run_id: The last run in which the case ran. For a failure or fault: the last run in which it was good. Null
--   if there was none.
-- kind: One of {internal.worse}.
-- subject: What got worse: the outcome, the case, the fault's signature, the first tensor's key, or the metric.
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
create view regressions as
select
    run_id, baseline_run_id, kind, case_name, subject, detail, signature, tensor_key, metric, value, baseline_value,
    job, changes, known_as, incident_id
from internal.judgements
where status = 'new';
