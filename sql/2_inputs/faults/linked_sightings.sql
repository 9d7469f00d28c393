-- `internal.fault_sightings`, with `fault_id`: equal for the sightings of one failed launch in a console, a host log,
-- a firmware log and their copies. `rank` is lowest for the sighting that tells most.
create view internal.linked_sightings as
with recursive ranked as materialized (
    select
        *,
        row_number() over (
            partition by run_id
            order by
                task_id is null, failure is null, origin <> 'host', pid is null, len(records) = 0,
                failure.kernel_name is null, logged_at, position
        ) as rank,
        -- What to find another sighting of the launch by: its task, else its records, else (all being cut) its file.
        ['task ' || stream_id || ' ' || task_id] as task_keys,
        ['code ' || start for start in code_starts] || ['serial ' || serial for serial in serials] as record_keys,
        ['file ' || file_id] as file_keys
    from internal.fault_sightings
    left join (select file_id, shard, node, ci_attempt, scope_id, is_superseded from internal.file_scopes)
        using (file_id)
),

sought as (
    select
        * exclude (records),
        len(records) > 0 as has_records,
        unnest(
            case when task_id is not null then task_keys when len(record_keys) > 0 then record_keys else file_keys end
        ) as key
    from ranked
),

offered as (
    select * exclude (records), len(records) > 0 as has_records, unnest(task_keys || record_keys || file_keys) as key
    from ranked
),

-- Pairs in which nothing that both state differs.
candidates as (
    select
        sought.run_id,
        sought.rank,
        offered.rank as parent_rank,
        sought.origin = offered.origin as same_origin,
        sought.part = offered.part as same_part,
        sought.scope_id = offered.scope_id as same_scope,
        internal.agrees(sought.node, offered.node) and sought.ci_attempt = offered.ci_attempt as may_be_one_machine,
        sought.case_name = offered.case_name as same_case,
        internal.nested_places(sought.job, sought.case_name, offered.job, offered.case_name) as nested_case,
        coalesce(sought.pid = offered.pid, false) as same_pid,
        'firmware' in (sought.origin, offered.origin) as has_firmware,
        len(sought.serials) > 0 and len(offered.serials) > 0 as same_serial,
        sought.origin = 'host' and sought.has_records and offered.has_records as both_logged_records,
        internal.seconds_apart(sought.logged_at, offered.logged_at) as apart_s
    from sought
    join offered on offered.run_id = sought.run_id and offered.key = sought.key and offered.rank < sought.rank
    where (sought.job = offered.job or '' in (sought.job, offered.job))
        and internal.agrees(sought.shard, offered.shard)
        -- Only a console passes on what another node printed.
        and (internal.agrees(sought.node, offered.node) or (sought.origin = 'console') <> (offered.origin = 'console'))
        and internal.agrees(sought.pid, offered.pid)
        and internal.agrees(sought.chip_id, offered.chip_id)
        and internal.agrees(sought.die_id, offered.die_id)
        and internal.agrees(sought.failure.flip_num, offered.failure.flip_num)
        and internal.agrees(sought.failure.context_id, offered.failure.context_id)
        and internal.agrees(sought.failure.kernel_name, offered.failure.kernel_name)
        -- Firmware counts physical devices.
        and (
            internal.agrees(sought.device_id, offered.device_id)
            or sought.origin = 'firmware' and sought.device_id = offered.chip_id
        )
        and internal.overlaps_with(sought.serials, offered.serials)
        and internal.overlaps_with(sought.code_starts, offered.code_starts)
),

-- Containers repeat pids and tests repeat task ids, so place and time must fit too. Firmware keeps its own clock, and
-- its log spans days: of its dumps that are further off than any zone explains, only the nearest can be a copy.
matches as (
    select *
    from candidates
    qualify case
        when same_pid and apart_s = 0 then true
        when not may_be_one_machine then false
        when same_origin and (has_firmware or both_logged_records) then nested_case and coalesce(apart_s, 0) <= 60
        when same_origin then same_part and nested_case and coalesce(apart_s, 0) <= 12 * 3600
        when has_firmware then (nested_case or same_pid) and coalesce(
            apart_s <= greatest(14 * 3600, min(apart_s) over (partition by run_id, parent_rank, has_firmware)), true
        )
        when nested_case then coalesce(apart_s, 0) <= 12 * 3600 or same_pid and same_serial
        else same_pid and apart_s <= 60
    end
),

parents as (
    select run_id, rank, arg_min(parent_rank,
        (not same_scope, not same_case, not nested_case, not same_part, apart_s, parent_rank))
        as parent_rank
    from matches
    group by all
),

families as (
    select run_id, rank, rank as root_rank, left(md5(concat_ws('|', file_id, line_no, nth)), 12) as fault_id
    from (select *, row_number() over (partition by run_id, file_id, line_no order by position) as nth from ranked)
    anti join parents using (run_id, rank)
    union all
    select parents.run_id, parents.rank, families.root_rank, families.fault_id
    from families
    join parents on parents.run_id = families.run_id and parents.parent_rank = families.rank
)

select ranked.* exclude (task_keys, record_keys, file_keys), families.fault_id
from ranked
join families using (run_id, rank);
