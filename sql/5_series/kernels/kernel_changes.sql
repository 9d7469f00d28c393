-- The rows of `kernel_diff`, for each `pair_no` of the rows that `sides` names: see `internal.kernel_pairs`.
-- Two profiles hold no history, so what counts as noise comes from real profiles of one step, taken an hour apart.
create macro internal.kernel_changes(sides) as table
with noise as (
    select
        0.05 as least_ratio,
        2.5 as jitter_us,  -- Of one launch. The median of many has less.
        4 as spreads,
        0.5 as collective_ratio,
        1.5 as wait_factor,  -- A gap must grow by this factor, and by `jitter_us`;
        0.02 as wait_share,  -- and either add this share of the whole profile,
        1.25 as whole_wait_factor  -- or be part of a growth of all gaps by this factor.
),
counted as (
    select
        *,
        -- Five steps launch more than three, and are no slower for it.
        coalesce(a.launch_count * coalesce(b.round_count / a.round_count, 1), 0) as expected_count,
        coalesce(b.launch_count, 0) as launch_count
    from internal.kernel_pairs(sides)
),
split as (
    select
        *,
        coalesce((b.typical_us - a.typical_us) * launch_count, 0) as by_speed_us,
        (launch_count - expected_count) * coalesce(a.typical_us, b.typical_us) as by_count_us,
        if(is_communication, 0, coalesce((b.wait_us - a.wait_us) * launch_count, 0)) as by_waiting_us,
        sum(expected_count * a.wait_us) filter (not is_communication) over whole as whole_wait_us,
        sum(expected_count * a.typical_us) filter (not is_communication) over whole as whole_us,
        sum(launch_count * b.wait_us) filter (not is_communication) over whole as whole_wait_b_us,
        -- What a new kernel may have replaced.
        count(*) filter (b is null) over (partition by pair_no, scope, name) > 0 as replaces_namesake,
        count(*) filter (a.task_type <> 'AI_CPU' and (b is null or b.launch_count < expected_count)) over (
            partition by pair_no, scope, coalesce(b.op_type, a.op_type, name)
        ) > 0 as replaces_core_kernel
    from counted
    window whole as (partition by pair_no, scope)
),
weighed as (
    select
        *,
        abs(b.typical_us - a.typical_us) > if(is_communication, collective_ratio, least_ratio) * a.typical_us
        + greatest(jitter_us, spreads * least(a.spread_us, b.spread_us)) / sqrt(least(a.launch_count, b.launch_count))
            as has_new_speed,
        abs(launch_count - expected_count) >= greatest(1, least_ratio * expected_count) as has_new_count,
        coalesce(
            not is_communication and b.wait_us > wait_factor * a.wait_us + jitter_us and (
                by_waiting_us > wait_share * (whole_us + whole_wait_us)
                or whole_wait_b_us > whole_wait_factor * whole_wait_us
            ),
            false
        ) as waits_more
    from split cross join noise
),
explained as (
    select
        *,
        by_speed_us + by_count_us + if(waits_more, by_waiting_us, 0) as added_us,
        list_max([
            {us: if(has_new_speed, by_speed_us * sign(added_us), 0), part: 'speed'},
            {us: if(has_new_count, by_count_us * sign(added_us), 0), part: 'count'},
            {us: if(waits_more, by_waiting_us * sign(added_us), 0), part: 'waiting'}
        ]) as largest
    from weighed
)
select
    pair_no,
    coalesce(b.job, a.job) as job,
    coalesce(b.case_name, a.case_name) as case_name,
    coalesce(b.rank, a.rank) as rank,
    name,
    added_us,
    case
        when a is null then 'new'
        when b is null then 'gone'
        when largest.us <= 0 then 'same'
        when added_us > 0 then 'slower'
        else 'faster'
    end as status,
    case
        when status in ('same', 'gone') then null
        when b.task_type = 'AI_CPU' and if(a is null, replaces_core_kernel, a.task_type <> 'AI_CPU') and added_us > 0
            then 'moved to the AI CPU'
        when status = 'new' and replaces_namesake then 'other shapes or types'
        when status = 'new' and regexp_matches(coalesce(b.op_type, name), '(^|_)Cast(\d|_|$)') then 'new cast'
        when status = 'new' and regexp_matches(coalesce(b.op_type, name), 'TransData|Transpose')
            then 'new layout change'
        when status = 'new' then 'new kernel'
        when largest.part = 'count' then if(added_us > 0, 'more launches', 'fewer launches')
        when largest.part = 'waiting' or is_communication then if(added_us > 0, 'more waiting', 'less waiting')
        else if(added_us > 0, 'slower kernel', 'faster kernel')
    end as cause,
    a.launch_count as launch_count_a,
    b.launch_count as launch_count_b,
    a.typical_us as typical_us_a,
    b.typical_us as typical_us_b,
    by_waiting_us as added_wait_us,
    coalesce(b.op_type, a.op_type) as op_type,
    coalesce(b.task_type, a.task_type) as task_type,
    input_shapes,
    input_dtypes,
    input_formats,
    is_communication,
    whole_us,
    whole_wait_us
from explained;
