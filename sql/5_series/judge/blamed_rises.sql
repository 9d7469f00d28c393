-- `internal.rises`, each with the `internal.kernel_blame` of the night on which it began, and with its `cause`:
-- slowdowns that one kernel of a job explains are one incident.
--
-- @stored per step
-- @needs internal.rises
-- @remembers internal.rises: false
-- @remembers internal.kernel_blame: true
create view internal.blamed_rises as
select
    rises.*,
    coalesce(kernel, if(measure = 'kernel', metric, null)) as blamed_kernel,
    blame,
    coalesce('kernel|' || job || '|' || blamed_kernel, concat_ws('|', family, job, case_name, topic)) as cause,
    if(blamed_kernel is null, null, 'one kernel accounts for them') as cause_reason
from internal.rises as rises
left join (
    select blames.* exclude (step), run_id as since_run_id
    from internal.kernel_blame as blames join internal.timeline using (line, step)
) using (line, since_run_id, job, case_name, family, topic);
