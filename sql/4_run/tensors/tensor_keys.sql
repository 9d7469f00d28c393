-- One row per tensor, however many files record it, with the columns of `internal.call_tensors` and these:
--   tensor_key, op_key, execution_no, is_result: as in `tensors`;
--   scope, occurrence: the first and the last part of its key;
--   original_stem: the key that it had before its operator was fused, less the occurrence; null if it was not fused;
--   old_attempt: see `internal.attempted_tensors`.
--
-- @stored per run
-- @needs internal.stored_tensors
create view internal.tensor_keys as
with call_rows as materialized (from internal.call_entries),

recorded as (
    select stored.*, calls.* exclude (run_id, tensor_id)
    from internal.attempted_tensors as stored
    left join internal.call_tensors('call_rows') as calls using (run_id, tensor_id)
    anti join call_rows on stored.run_id = call_rows.run_id and stored.tensor_id = call_rows.saved_id
),

-- A job gets other cards on another night, so only the order of its devices names them.
devices as (
    select
        *,
        row_number() over (partition by run_id, job, case_name, old_attempt, is_exception order by device_id) - 1
        as device_no
    from (
        select distinct run_id, job, case_name, old_attempt, origin = 'exception_dump' as is_exception, device_id
        from internal.attempted_tensors
        where device_id is not null
    )
),

placed as (
    select
        *,
        origin in ('kernel_dump', 'console') as from_kernel,
        -- Kernel dumps carry no time, but their folder is named after one.
        case when from_kernel then parse_dirpath(source) end as kernel_folder
    from (select *, origin = 'exception_dump' as is_exception from recorded)
    left join devices using (run_id, job, case_name, old_attempt, is_exception, device_id)
),

named as materialized (
    select
        run_id, job, case_name, tensor_id, origin, role, slot, is_golden, old_attempt, from_kernel, kernel_folder,
        dumped_at, step, sequence_no, task_id, core_id, block_idx, source, part, line_no, byte_offset, saved_id,
        is_leftover, is_echo, bears_flag, is_about_to_be_masked, has_hidden_inputs, call_order, exchange_key,
        saved_inputs, blind_spot,
        internal.is_random(op_type, other_arguments) as is_random,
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
        end as original_stem
    from placed
),

-- Each order is worked out on the few columns that it needs: there can be millions of rows.
counted as (
    select
        run_id,
        tensor_id,
        -- Where a tensor was also recorded as text or as statistics, the exact record keeps the lower number.
        row_number() over (
            partition by run_id, job, case_name, stem
            order by
                origin = 'console', origin in ('statistics', 'msprobe'), dumped_at, kernel_folder, sequence_no,
                case when origin = 'kernel_dump' then core_id end, task_id,
                source, part, line_no, byte_offset, tensor_id
        ) - 1 as occurrence
    from named
),

ordered as (
    select
        run_id,
        tensor_id,
        row_number() over (
            partition by run_id, job, case_name
            order by
                dumped_at, step, kernel_folder, coalesce(call_order, sequence_no), task_id,
                case when not from_kernel then owner end, role is distinct from 'input', line_no, byte_offset,
                block_idx, slot, source, tensor_id
        ) as execution_no
    from named
)

select
    run_id,
    tensor_id,
    stem || '#' || occurrence as tensor_key,
    case when from_kernel then owner else owner || '#' || occurrence end as op_key,
    execution_no,
    is_leftover is true as is_leftover,
    coalesce(role, 'input') in ('input', 'output') and origin is distinct from 'exception_dump'
    and is_golden is not true and (is_leftover or is_echo) is not true and old_attempt = 0 as is_result,
    scope,
    occurrence,
    original_stem,
    old_attempt,
    saved_id,
    is_echo is true as is_echo,
    bears_flag is true as bears_flag,
    is_about_to_be_masked is true as is_about_to_be_masked,
    has_hidden_inputs is true as has_hidden_inputs,
    exchange_key,
    saved_inputs,
    coalesce(blind_spot, if(is_random, 'it draws random numbers', null)) as blind_spot
from named
inner join counted using (run_id, tensor_id)
inner join ordered using (run_id, tensor_id);
