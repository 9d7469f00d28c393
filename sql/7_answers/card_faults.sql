-- One row per fault whose card is known, with how many kernels had lately faulted on that card and on no other.
-- A signature that keeps coming in three runs or more is its kernel's own bug, wherever it runs.
-- Only runs up to the fault's own count, so a later night never changes the figure.
create view internal.card_faults as
with placed as materialized (
    select
        run_id, case_name, fault_id, signature, base_kernel, device_id, series, host, chip_id, die_id,
        coalesce(started_at, '1970-01-01'::timestamptz) as started_at
    from faults join runs using (run_id)
    where is_first and not is_stale and chip_id is not null
),
nights as (select distinct run_id, started_at, host, chip_id, die_id from placed),
sightings as (select distinct run_id, started_at, host, chip_id, die_id, signature, base_kernel from placed),
recent as (
    select nights.run_id, nights.host, nights.chip_id, nights.die_id, signature, any_value(base_kernel) as base_kernel
    from nights
    cross join settings
    join sightings seen
        on seen.started_at between nights.started_at - to_days(suspect_card_days::int) and nights.started_at
    group by all
    having count(distinct seen.run_id) < 3 and bool_and(
        seen.host is not distinct from nights.host and seen.chip_id = nights.chip_id
        and seen.die_id is not distinct from nights.die_id
    )
),
lone as (
    select run_id, chip_id, die_id, list_sort(list_distinct(list(base_kernel))) as kernels
    from recent
    group by all
)
select placed.*, coalesce(kernels, []) as lone_kernels
from placed
left join lone
    on lone.run_id = placed.run_id and lone.chip_id = placed.chip_id and lone.die_id is not distinct from placed.die_id;
