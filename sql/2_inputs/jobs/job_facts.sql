-- One row per job and fact that is known of its last attempt. Where its machines differ, `value` lists them all.
--
-- @stored per run
create view internal.job_facts as
select run_id, job, name as fact, list_sort(list(distinct value)) as items, array_to_string(items, ', ') as value
from internal.scope_facts
where not is_superseded
    and (
        name in ('host', 'soc', 'cann', 'cann_build', 'driver', 'image', 'image_digest', 'commit', 'url')
        or starts_with(name, 'commit.')
        or starts_with(name, 'package.')
    )
group by run_id, job, name;
