-- One row per thing that got worse, in the run where it first shows. Each is judged against its own history in the
-- series, so later runs change nothing but `incident_id`, if they make a card suspect. Tensor values are never read.
--
-- baseline_run_id: The last run in which the case ran, or for a failure or fault, ran well. Null if there was none.
-- kind: One of {internal.worse}.
-- subject: What got worse: the outcome, the case, the fault's signature, the first tensor's key, or the metric.
-- detail: The finding in words.
-- signature: Of a fault; joins to `faults` and `fault_history`.
-- tensor_key: Of a tensor; joins to `tensors` and `tensor_history`.
-- metric: Of a time, as in `timing_history`; or `peak_bytes` or `live_bytes`.
-- value: That time or size.
-- baseline_value: What it usually is.
-- changes: What differs in its job between the baseline and this run, in words; the macro `changes` has all of it.
-- known_as: The reason and link of the known issue that mutes it; null if none does.
-- incident_id: Its cause; joins to `incidents`.
create view regressions as
select
    run_id, baseline_run_id, kind, case_name, subject, detail, signature, tensor_key, metric, value, baseline_value,
    job, changes, known_as, incident_id
from internal.judgements
where status = 'new';
