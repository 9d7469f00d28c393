-- Like `internal.run_pairs`, but blind to job, case, rank, device, model and step. Those come from folders, so two
-- paths that start at different depths, or whose models have other names, share no key.
create macro internal.unscoped_pairs(run_a, run_b) as table
with stems as (
    select
        *,
        concat_ws(
            '/',
            if(is_golden, 'golden', null),
            nullif(internal.plain_name(op_name), ''),
            if(desc_id is null, concat(role, slot), concat_ws('/', core_type, 'block' || block_idx, 'desc' || desc_id))
        ) as stem
    from internal.comparables
    where run_id in (run_a, run_b)
),

unscoped_sides as (
    select
        run_id = run_a as is_a,
        tensor_id,
        '' as job,
        '' as case_name,
        rtrim(stem, '/') || '#'
        || row_number() over (
            partition by run_id, stem order by stems.job, stems.case_name, rank, device_id, execution_no
        ) - 1 as tensor_key,
        op_key,
        if(
            original_op_name <> '' and role = 'output',
            internal.plain_name(original_op_name) || '/output' || coalesce(original_slot, 0),
            stem
        ) as original_stem,
        execution_no,
        dtype,
        checksum
    from stems
)

from internal.matched_pairs('unscoped_sides', run_a, run_b);
