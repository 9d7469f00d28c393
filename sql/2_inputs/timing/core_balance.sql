-- One row per span and core of a case: how long the core takes, beside the other cores of its type. Where the input
-- names no physical core, as on a console, a block stands for it.
--
-- span: As in `spans`.
-- block_idx: The logical block, if the core always ran the same one.
-- span_count: How often the core ran the span.
-- cycles: The core's median, in ticks of the system counter.
-- duration_us: The same in microseconds, where the chip's counter is known.
-- core_count: Cores of this type that ran the span.
-- typical_cycles: The median of those cores' `cycles`.
-- ratio: `cycles` over `typical_cycles`. A lagging core stands well above 1.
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
