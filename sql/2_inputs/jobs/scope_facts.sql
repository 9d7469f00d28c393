-- One row per scope of `internal.file_scopes`, fact and value. A fact holds for the node of the file that shows it,
-- else its shard, else its job. What is stated for the whole run holds where nothing nearer is known.
-- `is_sole`: no other value is as near and as trusted.
create view internal.scope_facts as
with scopes as materialized (
    select
        *,
        count(distinct node) over (partition by run_id, job, shard) > 1 as has_nodes,
        count(distinct shard) over (partition by run_id, job) > 1 as has_shards
    from (select distinct * exclude (file_id) from internal.file_scopes)
),

shown as (
    select distinct scopes.* exclude (file_id), name, value, trust
    from (select file_id, name, value, trust from run_facts where not starts_with(name, 'first_'))
    join internal.file_scopes as scopes using (file_id)
),

candidates as (
    select
        scopes.run_id, scopes.scope_id, name, value,
        [
            (shown.ci_attempt = scopes.ci_attempt)::int, (shown.node is not null)::int, (shown.shard is not null)::int,
            (shown.part = scopes.part)::int, trust, shown.ci_attempt
        ] as nearness
    from scopes
    join shown using (run_id, job)
    where (shown.shard is null or shown.shard = scopes.shard)
        and (shown.node is null or shown.node = scopes.node)
        and shown.ci_attempt <= scopes.ci_attempt
        -- A rerun may land on any machine, and the machine that starts several nodes or shards is none of them.
        and (shown.ci_attempt = scopes.ci_attempt or name not in ('host', 'conclusion'))
        and (
            name <> 'host' or trust >= 100
            or (shown.node is not distinct from scopes.node or not has_nodes)
            and (shown.shard is not distinct from scopes.shard or not has_shards)
        )
    union all
    -- sglang names a node after its host, where other layouts number them.
    select run_id, scope_id, 'host', node, [1, 1, 0, 0, -1, 0]
    from scopes
    where not internal.is_numbered_node(node)
    union all
    select
        run_id, scope_id, fact.name, fact.value,
        [if(job = '' and shard is null and node is null, 2, -1)]
    from scopes
    join (
        select
            run_id, detected,
            unnest([
                {name: 'host', held_in: 'host', value: host}, {name: 'soc', held_in: 'soc', value: soc},
                {name: 'cann', held_in: 'cann', value: cann}, {name: 'commit', held_in: 'commit_sha', value: commit_sha}
            ]) as fact
        from runs
    ) using (run_id)
    where fact.value is not null and not list_contains(coalesce(detected, []), fact.held_in)
),

nearest as (
    select distinct run_id, scope_id, name, value
    from (from candidates qualify nearness = max(nearness) over (partition by run_id, scope_id, name))
)

select
    run_id, job, shard, node, ci_attempt, is_superseded, scope_id, name, value,
    count(*) over (partition by run_id, scope_id, name) = 1 as is_sole
from nearest
join scopes using (run_id, scope_id);
