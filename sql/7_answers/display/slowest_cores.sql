-- For each span of the table named `timeline` (`internal.launch_timeline`), the core that it marks as the slowest,
-- beside the median core. Next to that is the slowest of `core_balance`, which goes by each core's median over all
-- launches, and so may be another.
create macro internal.slowest_cores(timeline, run, chosen_job, chosen_case) as table
with cores as (
    select span, core_type, core, min(block_idx) as block_idx, core_cycles, is_slowest
    from query_table(timeline)
    group by all
),
in_launch as (
    select *, median(core_cycles) over (partition by span, core_type) as typical_cycles from cores qualify is_slowest
),
overall as (
    select span, core_type, internal.core_label(core_type, core_id, block_idx) as core, ratio
    from core_balance
    where run_id = run and job = chosen_job and case_name = chosen_case and slowness_rank = 1 and core_count > 1
)
select
    span,
    in_launch.core as slowest_in_launch,
    block_idx,
    core_cycles::double as cycles,
    typical_cycles,
    round(core_cycles / nullif(typical_cycles, 0), 3) as ratio,
    overall.core as slowest_overall,
    round(overall.ratio, 3) as ratio_overall
from in_launch full join overall using (span, core_type)
qualify row_number() over (partition by span, core_type order by overall.core = in_launch.core desc, overall.core) = 1
order by ratio desc nulls last, span, core_type;
