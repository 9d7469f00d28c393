-- For each regression in the table named `wanted`, the attempts at its case in each run. See `tensor_evidence`.
create macro internal.case_evidence(wanted) as table
select
    regression_no,
    case
        when kind = 'case_missing' then count(*) over case_run
        else count(*) filter (internal.is_failure(outcome)) over case_run
    end as plotted,
    cases.run_id, attempt, outcome, duration_s, message, source, line_no
from cases join query_table(wanted) using (job, case_name)
window case_run as (partition by regression_no, cases.run_id)
order by attempt;
