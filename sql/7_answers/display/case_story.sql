-- One case in each open run that has it, latest first.
create macro internal.case_story(wanted_job, wanted_case) as table
select run_id, job, state, nullif(attempts, 1) as attempts, duration_s, message, source, line_no
from internal.case_states
left join (
    select run_id, job, case_name, attempts, duration_s, message, source, line_no from case_history
) using (run_id, job, case_name)
join internal.run_order using (run_id)
where job = wanted_job and case_name = wanted_case
order by run_no desc;
