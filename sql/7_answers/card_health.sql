-- One row per physical card that has faulted, over all runs. Echoes and stale faults do not count.
--
-- host: The machine; null where runs neither state nor show it.
-- chip_id: Physical chip.
-- die_id: Die of that chip.
-- fault_count: Failed launches.
-- run_count: Runs in which it faulted.
-- kernel_count: Different kernels among them.
-- use_count: Cases run on the host, less those known to have used only other devices. Only an error record names a
--   card, so its device numbers are taken from its faults; with no launch lines or dumps this is an upper bound.
-- faults_per_use: `fault_count` over `use_count`.
-- lone_kernels: The most kernels that faulted here and nowhere else within `settings.suspect_card_days`, leaving out
--   faults that came in three runs or more.
-- is_suspect: There are `settings.suspect_card_kernels` of those, and it is not simply the card that runs everything.
-- first_run_id: The first run in which it faulted.
-- last_run_id: The last.
create view card_health as
with faulted as materialized (from internal.card_faults),
cards as (
    select
        host, chip_id, die_id,
        count(*) as fault_count,
        count(distinct run_id) as run_count,
        count(distinct base_kernel) as kernel_count,
        list_distinct(list(device_id)) as device_ids,
        list_distinct(list(series)) as series_seen,
        arg_max(lone_kernels, (len(lone_kernels), started_at)) as lone_kernels,
        arg_min(run_id, (started_at, run_id)) as first_run_id,
        arg_max(run_id, (started_at, run_id)) as last_run_id
    from faulted
    group by all
),
traces as (
    select distinct run_id, case_name, device_id from internal.stored_launches
    union all
    select distinct run_id, case_name, device_id from internal.stored_tensors
    union all
    select distinct run_id, case_name, try_cast(regexp_extract(source, '(?:^|/)device-(\d+)/', 1) as bigint)
    from files
    where kind is not null
    union all
    select run_id, case_name, null from case_history where outcome <> 'skipped'
    union all
    select run_id, case_name, device_id from faulted
),
case_devices as (
    select run_id, case_name, list_distinct(list(device_id)) as device_ids
    from traces
    group by run_id, case_name
    -- Files at the root are a use of their own only if they name a device, or the run has no cases.
    qualify case_name <> '' or len(device_ids) > 0 or count(*) over (partition by run_id) = 1
),
uses as (
    select host, series, device_ids, count(*) as case_count from case_devices join runs using (run_id) group by all
),
usage as (
    select
        cards.host, chip_id, die_id,
        len(uses.device_ids) > 0 and len(cards.device_ids) > 0 as is_known,
        uses.host is not distinct from cards.host and (not is_known or list_has_any(uses.device_ids, cards.device_ids))
            as is_here,
        if(uses.series in series_seen, case_count, 0) as rival_count,
        case_count
    from cards cross join uses
),
totals as (
    select
        host, chip_id, die_id,
        sum(case_count) filter (is_here)::bigint as use_count,
        sum(rival_count) filter (is_here and is_known) / sum(rival_count) as known_share
    from usage
    group by all
)
select
    cards.host,
    cards.chip_id,
    cards.die_id,
    fault_count,
    run_count,
    kernel_count,
    use_count,
    fault_count / use_count as faults_per_use,
    lone_kernels,
    len(lone_kernels) >= suspect_card_kernels and coalesce(known_share < 0.75, true) as is_suspect,
    first_run_id,
    last_run_id
from cards
left join totals
    on totals.host is not distinct from cards.host and totals.chip_id = cards.chip_id
    and totals.die_id is not distinct from cards.die_id
cross join settings;
