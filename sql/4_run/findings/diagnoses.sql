-- One row per fault, as `kdump diagnose` shows it: the likely cause,
-- then the facts. The cause is the best finding that is at least likely, else what the error bits or the result say.
--
-- @stored per run
-- @needs internal.fault_context
create view internal.diagnoses as
with found as (
    select
        fault_id,
        list(
            {finding: finding, confidence: confidence, detail: detail, evidence: evidence, next_step: next_step}
            order by finding_no
        ) as findings
    from findings
    group by fault_id
),

skipped as (
    select
        fault_id,
        list({finding: finding, status: 'not recorded', missing: missing, remedy: remedy} order by finding)
            as not_recorded
    from skipped_checks
    group by fault_id
),

explained as (
    select
        *,
        [it for it in findings if it.confidence <> 'possible'][1] as best,
        case
            when len(bits) > 0 then 'The kernel raised an exception: ' || array_to_string(
                [coalesce(it.meaning || ' (' || it.unit || ')', 'unknown error bit ' || it.bit) for it in bits], '; '
            ) || '.'
            when kind = 'trap' then 'The kernel trapped with no error bit set, as a failed assertion does.'
            when kind = 'timeout_or_trap' then 'The kernel stopped with no error bit set: it trapped or timed out.'
            when kind = 'overflow' then 'The kernel stopped on a numeric overflow.'
            else concat(
                'The kernel failed', ' (' || coalesce(failure.error_text, result.meaning) || ')',
                ', but no core''s record says why.'
            )
        end as symptom,
        coalesce((best).detail, symptom) as sentence,
        case
            when len(bits) > 0 then internal.bit_advice(bits[1].name)
            when kind = 'trap' then 'Look for an assert or a Trap() at that offset, and for its message in the console.'
            when kind = 'overflow' then 'Dump the run''s operators, and query first_nonfinite.'
            else 'Collect the host log and the device''s firmware log, and give all these files to `kdump diagnose`.'
        end as advice,
        [it for it in clues if it.clue = 'launch_args'][1] as launch_args,
        [it for it in clues if it.clue = 'error_symbol'][1] as symbol,
        [it.text for it in clues if it.clue = 'kernel_file' and regexp_matches(it.text, '\.o$')] as binaries,
        internal.tiling_in_args([it.value for it in coalesce(args_before, args_after)], main_record.para_base)
            as args_tiling,
        [it.size_bytes for it in tensors if it.role = 'tiling'][1] as tiling_bytes,
        block.is_tiling_cut is not true and octet_length(block.tiling_data) > 0 as is_tiling_whole
    from internal.fault_context
    left join found using (fault_id)
    left join skipped using (fault_id)
)

select
    run_id,
    case_name,
    job,
    host,
    fault_id,
    if(
        starts_with(sentence, 'The kernel'),
        coalesce('Kernel ' || internal.base_kernel(kernel_name), 'A kernel') || sentence[length('The kernel') + 1:],
        sentence
    ) as cause,
    coalesce(best.next_step, advice) as next_step,
    signature,
    left(md5(signature), 8) as signature_id,
    kind,
    is_first,
    first_fault_id,
    stale_reason is not null as is_stale,
    stale_reason,
    internal.base_kernel(kernel_name) as base_kernel,
    kernel_name,
    nullif(failure.func_name, kernel_name) as func_name,
    inner_kernel,
    op_name,
    op_type,
    coalesce(implementation.module, compiled.module) as module,
    implementation.function as function,
    coalesce(compiled.attributes, block.attributes) as attributes,
    pid,
    device_id,
    chip_id,
    die_id,
    stream_id,
    task_id,
    logged_at,
    result.code as result_code,
    result.meaning as result,
    core_count,
    repeat_count,
    error_bits,
    error_names,
    bits as errors,
    cores[1].pc_offset as pc_offset,
    cores[1].error_offset as error_offset,
    if(cores[1].is_error_pc_sound, cores[1].error_offset, cores[1].pc_offset) as disassemble_at,
    symbol.text || '+' || internal.hex_text(symbol.pc_offset) as symbol,
    coalesce(
        [it for it in binaries if not ends_with(it, '_host.o')][1],
        regexp_replace(json.binary_file, '(\.o)?$', '.o'),
        -- An operator's binary serves all its tiling keys. A graph node's or a hand-launched kernel's name gives none.
        nullif(regexp_extract(stem, '^(te_.*|.*_[0-9a-f]{32}(_high_[a-z]+)?)', 1), '') || '.o'
    ) as kernel_file,
    coalesce(nullif(block.block_dim, 0), launch_args.block_dim, failure.block_dim) as block_dim,
    coalesce(launch_args.tiling_key, block.tiling_key) as tiling_key,
    if(is_tiling_whole, block.tiling_data, coalesce(args_tiling[:coalesce(tiling_bytes, -1)], block.tiling_data))
        as tiling_data,
    coalesce(block.is_tiling_cut and args_tiling is null, false) as is_tiling_cut,
    [
        {
            role: it.role, slot: it.slot, dtype: it.dtype, shape: it.shape, format: it.format, address: it.address,
            planned_address: it.planned_address, size_bytes: it.size_bytes, placement: it.placement,
            tensor_id: it.dumped.tensor_id, has_values: it.dumped.has_values, min_value: it.dumped.min_value,
            max_value: it.dumped.max_value, nan_count: it.dumped.nan_count, inf_count: it.dumped.inf_count,
            is_near_limit: it.dumped.is_trusted
                and greatest(it.dumped.max_value, -it.dumped.min_value) > 0.9 * internal.dtype_limit(it.dumped.dtype)
        }
        for it in tensors
    ] as tensors,
    [it.text for it in clues if it.clue = 'dump_file'][1] as dump_path,
    dump.source as dump_source,
    last_words as last_records,
    coalesce(findings, []) as findings,
    coalesce(not_recorded, []) as not_recorded,
    [{origin: it.origin, part: it.part, source: it.source, line_no: it.line_no} for it in sightings] as seen_in
from explained;
