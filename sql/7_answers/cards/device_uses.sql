-- One row per run and set of devices, with the number of cases known to have used just those. The set is empty for
-- cases that name none.
--
-- @stored per run
create view internal.device_uses as
with traces as (
    select distinct run_id, case_name, device_id from internal.stored_launches
    union all
    select distinct run_id, case_name, device_id from internal.stored_tensors
    union all
    select distinct run_id, case_name, try_cast(regexp_extract(source, '(?:^|/)device-(\d+)/', 1) as bigint)
    from files
    where kind is not null
    union all
    select run_id, case_name, null from internal.case_results where outcome <> 'skipped'
    union all
    select run_id, case_name, device_id from internal.card_faults
),
case_devices as (
    select run_id, case_name, list_sort(list_distinct(list(device_id))) as device_ids
    from traces
    group by run_id, case_name
    -- Files at the root are a use of their own only if they name a device, or the run has no cases.
    qualify case_name <> '' or len(device_ids) > 0 or count(*) over (partition by run_id) = 1
)
select run_id, device_ids, count(*) as case_count from case_devices group by all;
