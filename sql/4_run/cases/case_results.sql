-- One row per case that a run reports, with its last attempt.
--
-- @stored per run
create view internal.case_results as
select
    run_id,
    case_name,
    max(attempt) as attempts,
    bool_or(internal.is_failure(outcome)) as ever_failed,
    unnest(any_value({outcome: outcome, duration_s: duration_s, message: message, source: source, line_no: line_no})
        filter (is_final))
from cases
group by run_id, case_name;
