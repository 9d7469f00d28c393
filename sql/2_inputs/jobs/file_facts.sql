-- One row per file, with the machine that wrote it. A fact that is not known for the file's own node, shard or job is
-- null: it is never taken from another.
create view internal.file_facts as
with in_scopes as (
    select
        scope_id, run_id,
        any_value(value) filter (name = 'host') as host,
        any_value(value) filter (name = 'soc') as soc,
        any_value(value) filter (name = 'cann') as cann
    from internal.scope_facts
    where name in ('host', 'soc', 'cann') and is_sole
    group by all
),

-- Where a job's files show several hosts and no folder tells them apart, a file still knows its own.
in_files as (
    select file_id, any_value(value) as host
    from (from run_facts where name = 'host' qualify trust = max(trust) over (partition by file_id))
    group by file_id
    having count(distinct value) = 1
)

select
    run_id, file_id, job, shard, node, ci_attempt, is_superseded,
    coalesce(in_scopes.host, in_files.host) as host,
    soc,
    cann
from internal.file_scopes
left join in_scopes using (run_id, scope_id)
left join in_files using (file_id);
