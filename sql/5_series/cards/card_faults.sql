-- One row per fault whose card is known.
create view internal.card_faults as
select
    run_id, job, case_name, fault_id, signature, base_kernel, device_id, series, faults.host, chip_id, die_id,
    coalesce(started_at, '1970-01-01'::timestamptz) as started_at
from faults join runs using (run_id)
where is_first and not is_stale and chip_id is not null;
