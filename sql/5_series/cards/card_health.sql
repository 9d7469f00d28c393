-- One row per physical card that had a fault in any run. Echoes and stale faults do not count.
--
-- host: The machine. Null if the jobs with those faults do not state or show it.
-- chip_id: Physical chip.
-- die_id: Die of that chip.
-- fault_count: How many faults it had.
-- run_count: In how many runs it had a fault.
-- kernel_count: How many different kernels had those faults.
-- use_count: How many cases may have used the card. These are the cases on its host, without those that are known to
--   have used only other devices. Only an error record names a card, so kdump learns the card's device numbers from its
--   faults. Without launch lines or dumps, the count may be too high.
-- faults_per_use: `fault_count` divided by `use_count`.
-- lone_kernels: The kernels that had faults only on this card. It is the longest such list within
--   `settings.suspect_card_days` days. A fault that came in three runs or more is left out.
-- is_suspect: True if `lone_kernels` has at least `settings.suspect_card_kernels` kernels. But it is false if the card
--   is known to run most of the cases, because most faults would be there anyway.
-- first_run_id: The first run in which it had a fault.
-- last_run_id: The last run in which it had a fault.
--
-- @stored whole
-- @remembers faults: is_first and not is_stale
-- @remembers internal.device_uses: true
create view card_health as
with cards as (
    select
        host, chip_id, die_id,
        count(*) as fault_count,
        count(distinct run_id) as run_count,
        count(distinct base_kernel) as kernel_count,
        list_distinct(list(device_id)) as device_ids,
        list_distinct(list(series)) as series_seen,
        arg_min(run_id, (started_at, run_id)) as first_run_id,
        arg_max(run_id, (started_at, run_id)) as last_run_id
    from internal.card_faults
    group by all
),
most_lone as (
    select host, chip_id, die_id, arg_max(kernels, (len(kernels), started_at)) as kernels
    from internal.lone_kernels
    group by all
),
uses as (
    select host, series, device_ids, sum(case_count) as case_count
    from internal.device_uses join (select run_id, series from runs) using (run_id)
    group by all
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
    coalesce(kernels, []) as lone_kernels,
    len(lone_kernels) >= suspect_card_kernels and coalesce(known_share < 0.75, true) as is_suspect,
    first_run_id,
    last_run_id
from cards
left join totals
    on totals.host is not distinct from cards.host and totals.chip_id = cards.chip_id
    and totals.die_id is not distinct from cards.die_id
left join most_lone
    on most_lone.host is not distinct from cards.host and most_lone.chip_id = cards.chip_id
    and most_lone.die_id is not distinct from cards.die_id
cross join settings;
