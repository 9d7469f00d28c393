-- One row per run, case, rank and kernel. A kernel is its name, with the shapes, types and formats of its inputs.
-- `typical_us` is the median launch, which neither the warm-up nor a few stalls move. Where the launches are not
-- alike (collectives, and level 0, which gives no shapes) it is their mean, with the first no slower than the others.
-- `round_count` is the number of steps over which the launches were counted, and 1 for a profile with no steps.
--
-- @stored per run
-- @needs internal.stored_kernel_times
create view internal.kernel_totals as
with launches as not materialized (
    select
        run_id, job, case_name, rank, part, profile, step, op_type, task_type, start_ns, duration_us, wait_us,
        -- The numbers of a collective's group change between runs.
        if(is_communication, regexp_replace(name, '_+\d+(_\d+)*$', ''), name) as name,
        input_shapes, input_dtypes, input_formats, is_communication,
        is_communication or (input_shapes is null and content = 'kernel_details') as is_mixed
    from internal.stored_kernel_times
    join internal.launch_tables using (run_id, job, case_name, part, file_id)
    anti join (from internal.file_scopes where is_superseded) using (run_id, file_id)
),
rounds as (
    select run_id, part, profile, greatest(count(distinct step), 1) as round_count from launches group by all
),
per_profile as (
    select
        run_id, job, case_name, rank, name, input_shapes, input_dtypes, input_formats, is_communication, part, profile,
        max(op_type) as op_type,
        arg_max(task_type, (task_type = 'AI_CPU', task_type)) as task_type,
        count(*) as launch_count,
        sum(duration_us) as total_us,
        quantile_disc(duration_us, [0.25, 0.5, 0.75]) as quartiles,
        if(count(*) >= 5, greatest(arg_min(duration_us, start_ns) - max(duration_us, 2)[2], 0), 0) as warm_up_us,
        quantile_disc(wait_us, 0.5) as typical_wait_us,
        sum(wait_us) as wait_us,
        bool_or(is_mixed) as is_mixed
    from launches
    group by all
)
select
    run_id, job, case_name, rank, name, input_shapes, input_dtypes, input_formats, is_communication,
    max(op_type) as op_type,
    arg_max(task_type, (task_type = 'AI_CPU', task_type)) as task_type,
    sum(launch_count)::bigint as launch_count,
    sum(round_count)::bigint as round_count,
    sum(total_us) as total_us,
    sum(if(is_mixed, total_us - warm_up_us, quartiles[2] * launch_count)) / sum(launch_count) as typical_us,
    max(if(is_mixed, 0, (quartiles[3] - quartiles[1]) / 1.35)) as spread_us,
    sum(if(is_mixed, wait_us, typical_wait_us * launch_count)) / sum(launch_count) as typical_wait_us,
    sum(wait_us) as wait_us
from per_profile join rounds using (run_id, part, profile)
group by all;
