-- One row per file. Files with one `scope_id` come from one machine, as far as their paths tell.
-- `is_superseded`: its job, or its shard of the job, was run again later.
create view internal.file_scopes as
with attempts as (
    select run_id, file_id, job, part, shard, node, coalesce(ci_attempt, 1) as ci_attempt, kind, source
    from files
)

select
    run_id, file_id, job, part, shard, node, ci_attempt,
    hash(run_id, job, part, shard, node, ci_attempt) as scope_id,
    -- What a rerun says of itself in the run's root repeats nothing.
    coalesce(ci_attempt < max(ci_attempt) filter (kind is not null and (job <> '' or kind <> 'run_toml')) over unit,
        false)
        as is_superseded
from attempts
window unit as (partition by run_id, job, shard);
