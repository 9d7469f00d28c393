-- `tensors`, with all columns of `internal.recorded_tensors` and these:
--   scope, occurrence: the first and the last part of its key;
--   original_stem: the key that it had before its operator was fused, less the occurrence;
--   work_key: `op_key`, but equal on all ranks of a collective;
--   is_result: it is something that the run computed or was fed.
--
-- @stored per run
-- @needs internal.stored_tensors
create view internal.keyed_tensors as
with placed as (
    select
        *,
        origin in ('kernel_dump', 'console') as from_kernel,
        -- A job gets other cards on another night, so only the order of its devices names them.
        dense_rank() over (
            partition by run_id, job, case_name, old_attempt, origin = 'exception_dump', device_id is null
            order by device_id
        ) - 1 as device_no,
        -- Kernel dumps carry no time, but their folder is named after one.
        case when from_kernel then parse_dirpath(source) end as kernel_folder
    from internal.recorded_tensors
),

named as (
    select
        *,
        concat_ws(
            '/',
            'attempt' || nullif(old_attempt, 0),
            case when is_golden then 'golden' when origin = 'exception_dump' then 'exception' end,
            coalesce('rank' || rank, 'device' || nullif(device_no, 0)),
            -- A graph with no name of its own is called after the time when it was built.
            regexp_replace(model_name, '_20\d{12}', ''),
            'step' || step,
            'thread' || thread_id,
            bundle
        ) as scope,
        concat_ws(
            '/',
            nullif(scope, ''),
            case when origin is distinct from 'console' then nullif(internal.plain_name(op_name), '') end,
            case when from_kernel then core_type end,
            -- Early writers call every block 0. Their tensors are then counted off in the order of their cores.
            case when from_kernel then coalesce('block' || block_idx, 'core' || core_id) end
        ) as owner,
        concat_ws(
            '/',
            nullif(owner, ''),
            case when from_kernel then 'desc' || desc_id else nullif(concat(role, slot), '') end
        ) as stem,
        case
            when original_op_name <> '' and role = 'output'
                then concat_ws(
                    '/', nullif(scope, ''), internal.plain_name(original_op_name), role || coalesce(original_slot, 0)
                )
            else stem
        end as original_stem
    from placed
),

counted as (
    select
        *,
        -- Where a tensor was also recorded as text or as statistics, the exact record keeps the lower number.
        row_number() over (
            partition by run_id, job, case_name, stem
            order by
                origin = 'console', origin in ('statistics', 'msprobe'), dumped_at, kernel_folder, sequence_no,
                case when origin = 'kernel_dump' then core_id end, task_id,
                source, part, line_no, byte_offset, tensor_id
        ) - 1 as occurrence
    from named
)

select
    * exclude (from_kernel, device_no, kernel_folder, owner, stem, call_order),
    stem || '#' || occurrence as tensor_key,
    case when from_kernel then owner else owner || '#' || occurrence end as op_key,
    coalesce(exchange_key, op_key) as work_key,
    coalesce(role, 'input') in ('input', 'output') and origin is distinct from 'exception_dump'
    and is_golden is not true and not (is_leftover or is_echo) and old_attempt = 0 as is_result,
    row_number() over (
        partition by run_id, job, case_name
        order by
            dumped_at, step, kernel_folder, call_order, task_id, case when not from_kernel then owner end,
            role is distinct from 'input', line_no, byte_offset, block_idx, slot, source, tensor_id
    ) as execution_no
from counted;
