-- One row per failed launch and core, with the core's whole record.
create view internal.launch_cores as
select launch.run_id, fault_id, core_no, named.reported_pc, core
from (
    select run_id, fault_id, unnest(records) as named, generate_subscripts(records, 1) as core_no
    from internal.failed_launches
) as launch
join internal.core_records as core on core.run_id = launch.run_id and core.record_no = named.record_no;
