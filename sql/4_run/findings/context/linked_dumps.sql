-- One row per launch of the named table whose exception dump is in the run, with the dump's tensors. The log names the
-- file; failing that, its task does.
create macro internal.linked_dumps(launches) as table
with wanted as materialized (
    select
        run_id, job, fault_id, folder_case, device_id, stream_id, task_id, logged_at,
        [parse_filename(it.text) for it in clues if it.clue = 'dump_file'] as dump_names
    from query_table(launches)
),

dumps as (
    select
        run_id, job, case_name, file_id, source, origin,
        min(device_id) as device_id,
        min(stream_id) as stream_id,
        min(task_id) as task_id,
        min(dumped_at)::timestamp as dumped_at,
        min(nullif(op_name, '')) as op_name,
        min(nullif(op_type, '')) as op_type,
        list(
            {
                tensor_id: tensor_id, role: role, slot: slot, dtype: dtype, shape: shape, format: format,
                address: address, size_bytes: size_bytes, numel: numel, min_value: min_value, max_value: max_value,
                nan_count: nan_count, inf_count: inf_count, neg_inf_count: neg_inf_count,
                first_bad_idx: least(first_nan_idx, first_inf_idx), has_values: has_values,
                is_trusted: may_be_misaligned is not true
            } order by role, slot
        ) as tensors
    from internal.stored_tensors as stored
    semi join wanted using (run_id, task_id)
    where origin in ('exception_dump', 'operator_dump')
    group by all
),

pairs as (
    select
        fault_id,
        dumps as dump,
        parse_filename(dumps.source) in dump_names as is_named,
        not internal.nested_places(dumps.job, dumps.case_name, wanted.job, folder_case) as is_elsewhere,
        internal.seconds_apart(dumped_at, logged_at) as apart_s
    from wanted
    join dumps using (run_id, task_id)
    where is_named
        or origin = 'exception_dump'
        and not is_elsewhere
        and internal.agrees(dumps.stream_id, wanted.stream_id)
        and internal.agrees(dumps.device_id, wanted.device_id)
        -- A dump may be stamped in UTC, and a log never is.
        and (len(dump_names) = 0 or apart_s <= 14 * 3600)
    qualify row_number() over (partition by dumps.file_id order by not is_named, is_elsewhere, apart_s, fault_id) = 1
)

select fault_id, arg_min(dump, (not is_named, is_elsewhere, apart_s, dump.source)) as dump from pairs group by fault_id;
