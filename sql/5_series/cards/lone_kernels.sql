-- One row per card and run in which it faulted, with the kernels that had lately faulted on that card and on no other.
-- A signature that keeps coming in three runs or more is its kernel's own bug, wherever it runs.
-- Only runs up to that one count, so a later night never changes the figure.
create view internal.lone_kernels as
with nights as (select distinct run_id, started_at, host, chip_id, die_id from internal.card_faults),
sightings as (
    select distinct run_id, started_at, host, chip_id, die_id, signature, base_kernel from internal.card_faults
),
recent as (
    select nights.*, signature, any_value(base_kernel) as base_kernel
    from nights
    cross join settings
    join sightings seen
        on seen.started_at between nights.started_at - to_days(suspect_card_days::int) and nights.started_at
    group by all
    having count(distinct seen.run_id) < 3 and bool_and(
        seen.host is not distinct from nights.host and seen.chip_id = nights.chip_id
        and seen.die_id is not distinct from nights.die_id
    )
)
select run_id, started_at, host, chip_id, die_id, list_sort(list_distinct(list(base_kernel))) as kernels
from recent
group by all;
