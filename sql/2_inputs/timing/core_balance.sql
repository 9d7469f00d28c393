-- One row per case, span and core, to find a core that is slower than the others. Each core is compared with the cores
-- of the same type. If the input names no physical core, as in a console, blocks are compared instead.
--
-- span: As in `spans`.
-- block_idx: The logical block, if the core always ran the same one.
-- span_count: How often the core ran the span.
-- cycles: The median time of the span on this core, in ticks of the system counter.
-- duration_us: The same time in microseconds, if the rate of the chip's counter is known.
-- core_count: How many cores of this type ran the span.
-- typical_cycles: The median of those cores' `cycles`.
-- ratio: `cycles` divided by `typical_cycles`. For a slow core it is well above 1.
-- slowness_rank: 1 for the slowest core.
create view core_balance as
with per_core as (
    select
        run_id,
        job,
        case_name,
        span,
        core_type,
        core_id,
        if(min(block_idx) = max(block_idx), min(block_idx), null) as block_idx,
        count(*) as span_count,
        median(cycles) as cycles,
        median(duration_us) as duration_us
    from spans
    where coalesce(core_id, spans.block_idx) is not null
    group by run_id, job, case_name, span, core_type, core_id, if(core_id is null, spans.block_idx, null)
)
select
    * exclude (job),
    count(*) over peers as core_count,
    median(cycles) over peers as typical_cycles,
    cycles / nullif(median(cycles) over peers, 0) as ratio,
    rank() over (peers order by cycles desc) as slowness_rank,
    job
from per_core
window peers as (partition by run_id, job, case_name, span, core_type)
