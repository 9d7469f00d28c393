-- One row per fault and possible cause that kdump found evidence for. The checks that had too little data are in
-- `skipped_checks`.
--
-- fault_id: The fault; joins to `faults`.
-- finding: One of {internal.found}.
-- confidence: `certain`, `likely` or `possible`.
-- finding_no: 1 for the finding that explains the fault best, then 2, and so on.
-- detail: What was found, in a sentence.
-- evidence: The lines that show it. `source` and `line_no` point to the first of them.
-- next_step: What to try.
--
-- @stored per run
-- @needs internal.fault_context
create view findings as
select
    run_id,
    case_name,
    fault_id,
    added_by as finding,
    confidence,
    row_number() over (partition by fault_id order by confidence = 'possible', added_order) as finding_no,
    detail,
    evidence,
    next_step,
    evidence[1].source as source,
    evidence[1].line_no as line_no
from internal.found
join (select run_id, case_name, fault_id from internal.fault_context) using (fault_id);
