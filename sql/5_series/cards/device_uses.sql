-- One row per run, host and set of devices, with the number of cases known to have used just those. The set is empty
-- for cases that name none.
--
-- @stored per run
create view internal.device_uses as
with traces as (
    select distinct file_id, case_name, device_id from internal.stored_launches
    union all
    select distinct file_id, case_name, device_id from internal.stored_tensors
    union all
    select file_id, case_name, try_cast(regexp_extract(source, '(?:^|/)device-(\d+)/', 1) as bigint)
    from files
    where kind is not null
    union all
    select file_id, case_name, null from cases where outcome <> 'skipped' and is_final
),
on_hosts as (
    select run_id, job, host, case_name, device_id from traces join internal.file_facts using (file_id)
    union all
    select run_id, job, host, case_name, device_id from internal.card_faults
),
case_devices as (
    select run_id, job, host, case_name, list_sort(list_distinct(list(device_id))) as device_ids
    from on_hosts
    group by run_id, job, host, case_name
    -- Files of no case are a use of their own only if they name a device, or the job has no cases on that host.
    qualify case_name <> '' or len(device_ids) > 0 or count(*) over (partition by run_id, job, host) = 1
)
select run_id, host, device_ids, count(*) as case_count from case_devices group by all;
