-- One row per run, job and case with an Opdebug record: the earliest, and the operator that it blames. Task ids are
-- reused, so that is the earliest dump with the record's ids in the same folder, else the model's task.
create view internal.first_overflows as
with earliest as (
    from overflows
    qualify row_number() over (partition by run_id, job, case_name order by dumped_at, step, source, byte_offset) = 1
),

suspects as (
    select run_id, job, case_name, stream_id, task_id, op_type, op_name, parse_dirpath(source) as folder, dumped_at
    from internal.stored_tensors
    where op_type is distinct from 'Opdebug'
    union all by name
    select run_id, job, case_name, task_id, op_type, op_name from model_ops
)

select
    earliest.run_id,
    earliest.job,
    earliest.case_name,
    suspects.op_type,
    suspects.op_name,
    concat_ws(': ', earliest.unit, coalesce(earliest.meaning, format('status 0x{:x}', earliest.status))) as detail,
    earliest.block_idx,
    earliest.step,
    earliest.stream_id,
    earliest.task_id,
    earliest.source
from earliest
left join suspects
    on earliest.run_id = suspects.run_id
    and earliest.job = suspects.job
    and earliest.case_name = suspects.case_name
    and earliest.task_id = suspects.task_id
    and coalesce(earliest.stream_id = suspects.stream_id, true)
    and coalesce(parse_dirpath(earliest.source) = suspects.folder, true)
qualify
    row_number() over (
        partition by earliest.run_id, earliest.job, earliest.case_name
        order by suspects.folder is null, suspects.dumped_at, suspects.op_name
    ) = 1;
