-- One row per run, case, rank and profiled kernel, with its typical launch; and one for all kernels of a step together,
-- which also rises with more launches and with new kernels. `whole_per_sample` is the time of all kernels of the case
-- and rank, for each launch of this one.
create view internal.kernel_timings as
with kernels as (
    select
        *,
        coalesce('rank ' || rank, '') as rank_text,
        sum(typical_us * launch_count) filter (not is_communication) over (partition by run_id, job, case_name, rank)
            as whole_us
    from internal.kernel_totals
)
select
    run_id, job, case_name,
    if(is_communication, 'collective', 'kernel') as measure,
    name as metric,
    trim(concat_ws(' ', input_shapes, input_dtypes, input_formats, rank_text)) as variant,
    concat_ws(', ', input_shapes, nullif(rank_text, '')) as config,
    typical_us as value,
    'us' as unit,
    launch_count as sample_count,
    5 as prominence,
    whole_us / launch_count as whole_per_sample
from kernels
union all by name
select
    run_id, job, case_name,
    'profile' as measure,
    'kernel_us_per_step' as metric,
    -- Level 0 sums its launches in another way.
    concat_ws(' ', nullif(rank_text, ''), if(count(input_shapes) = 0, 'no shapes', null)) as variant,
    sum(typical_us * launch_count / round_count) as value,
    'us' as unit,
    max(round_count) as sample_count,
    4 as prominence
from kernels
where not is_communication
group by run_id, job, case_name, rank_text;
