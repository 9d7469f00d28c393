-- One row per run, job, case and `kind`, with the first place where NaN, Inf or an overflow appears. First means first
-- in the order of execution. An input with -Inf, such as a mask, is skipped if the case has any other NaN or Inf.
-- Memory that was never filled is skipped too. If a collective brought the value from another rank, the row is about
-- that rank.
--
-- kind: `nonfinite` (NaN or Inf), `saturation` (float16 at 65504) or `overflow` (an Opdebug record).
-- cause: `made`: the operator's inputs were good. `received`: they were already bad. `unknown`: it is a collective, and
--   its other ranks are not in the dumps. Null: its inputs were not recorded.
-- detail: What was found, in words.
-- tensor_key: The tensor; null for an overflow.
-- tensor_id: Joins to `tensors`.
-- role: `input` or `output`. Null for a tensor from a kernel dump.
-- slot: Its position among the operator's tensors with the same `role`.
-- step: The step of the training or serving loop.
-- first_bad_idx: The row-major index of the first bad element. Null if only statistics were recorded.
-- first_bad_at: The coordinates of that element.
-- rank: The rank of the process in a distributed job.
-- nan_count: How many elements are NaN.
-- inf_count: How many elements are +Inf or -Inf.
-- may_be_mask: True if it holds no NaN and no +Inf, and no operator is known to have made it.
create view first_nonfinite as
with marked as (
    select
        *,
        coalesce(nan_count > 0 or inf_count > coalesce(neg_inf_count, 0) or bears_flag, false) as is_harmful,
        coalesce(is_harmful or inf_count > 0, false) as is_nonfinite,
        coalesce(dtype = 'float16' and (max_value >= 65504 or min_value <= -65504), false) as is_saturated
    from internal.keyed_tensors
    where
        coalesce(role, 'input') in ('input', 'output')
        and not (is_leftover or is_echo) and old_attempt = 0
        and is_golden is not true
        and may_be_misaligned is not true
        -- A kernel that faulted never finished its outputs.
        and (origin, role) is distinct from ('exception_dump', 'output')
),

with_inputs as (
    select
        *,
        bool_or(is_harmful) filter (role = 'input') over execution as given_harmful,
        bool_or(is_nonfinite) filter (role = 'input') over execution as given_nonfinite,
        bool_or(is_saturated) filter (role = 'input') over execution as given_saturated
    from marked
    window execution as (partition by run_id, job, case_name, work_key)
    qualify (is_nonfinite or is_saturated) and not is_about_to_be_masked
),

troubles as (
    select
        *,
        case
            when role = 'input' then true
            when kind = 'saturation' then given_saturated
            when is_harmful then given_harmful
            else given_nonfinite
        end as was_received,
        if(kind = 'saturation', max_value >= 65504, is_harmful) is not true
        and (role is distinct from 'output' or coalesce(was_received, false)) as may_be_mask
    from (
        select *, unnest([if(is_nonfinite, 'nonfinite', null), if(is_saturated, 'saturation', null)]) as kind
        from with_inputs
    )
    where kind is not null
),

-- A -Inf that an operator made is the origin of the first NaN, unless that NaN came from finite inputs.
ranked as (
    select
        *,
        kind = 'nonfinite' and not is_harmful
        and arg_min(role = 'output' and given_nonfinite is false, execution_no) filter (is_harmful) over in_case
        as is_bystander,
        arg_min(role = 'output' and exchange_key is not null and was_received is true, (may_be_mask, execution_no))
        over (partition by run_id, job, case_name, kind, rank) as came_from_another_rank
    from troubles
    -- Float16 masks also hold -65504.
    where kind = 'nonfinite' or not may_be_mask or role is null
    window in_case as (partition by run_id, job, case_name, kind)
),

in_tensors as (
    select
        run_id, case_name, kind, op_type, op_name,
        case
            when was_received then 'received'
            when exchange_key is not null and blind_spot is not null then 'unknown'
            when not was_received or bears_flag then 'made'
        end as cause,
        case
            when kind = 'saturation' then format('values from {:g} to {:g}', min_value, max_value)
            else concat_ws(
                ', ',
                nullif(nan_count, 0) || ' NaN',
                nullif(inf_count - coalesce(neg_inf_count, 0), 0) || ' Inf',
                nullif(neg_inf_count, 0) || ' -Inf',
                if(bears_flag, 'the device flagged NaN or Inf in this call', null)
            )
        end || if(cause = 'unknown', '; ' || blind_spot, '') as detail,
        tensor_key, tensor_id, role, slot, desc_id, block_idx, step,
        if(kind = 'saturation', first_saturated_idx, least(first_nan_idx, first_inf_idx)) as first_bad_idx,
        nan_count, inf_count, may_be_mask, stream_id, task_id, source, job, rank,
        internal.coordinates(first_bad_idx, shape) as first_bad_at
    from ranked
    qualify
        row_number() over (
            partition by run_id, job, case_name, kind
            order by may_be_mask or coalesce(is_bystander, false), came_from_another_rank, execution_no
        ) = 1
)

from in_tensors
union all by name
select
    run_id, case_name, 'overflow' as kind, op_type, op_name, 'made' as cause, detail, block_idx, step,
    false as may_be_mask, stream_id, task_id, source, job
from internal.first_overflows;
