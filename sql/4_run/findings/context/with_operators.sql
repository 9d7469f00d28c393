-- The launches of the named table, with what the logs say of the operator: its AIC_INFO `block`, the other `clues`,
-- the tensors as `logged`, the argument words, and the kernel's `json`, `compiled` parameters and `implementation`.
create macro internal.with_operators(failed) as table
with described as materialized (from operators semi join query_table(failed) using (run_id)),

arguments as materialized (from operator_args semi join query_table(failed) using (run_id)),

task_blocks as (from described where record = 'aic_info'),

blocks as (
    select fault_id, arg_min(line, (origin_rank, logged_at, source, line_no)) as block
    from (select *, line, pid is null as origin_rank from internal.lines_of_launches('task_blocks', failed) as line)
    group by fault_id
),

task_clues as (
    from fault_clues
    semi join query_table(failed) using (run_id)
    where clue in (
        'launch_args', 'super_kernel', 'dump_file', 'kernel_file', 'bad_address', 'error_symbol', 'dha_status',
        'ras_fault', 'failing_op', 'task_op', 'not_tvm'
    )
),

clues as (
    select fault_id, list(line order by clue, logged_at, source, line_no) as clues
    from internal.lines_of_launches('task_clues', failed) as line
    group by fault_id
),

task_arguments as (from arguments where record <> 'compile' and task_id is not null),

-- Several writers and logs print each word and tensor. The first is the nearest to the fault.
first_arguments as (
    select
        fault_id, record, role, slot, arg_index, dtype, shape, format, address, size_bytes, value, source, line_no
    from internal.lines_of_launches('task_arguments', failed)
    qualify row_number() over (
        partition by fault_id, role, slot, if(starts_with(role, 'arg_'), null, (record, address))
        order by logged_at, source, line_no
    ) = 1
),

argument_lists as (
    select
        fault_id,
        list(line order by record, role, slot) filter (not starts_with(role, 'arg_')) as logged,
        list({slot: slot, value: value, source: source, line_no: line_no} order by slot)
            filter (role = 'arg_before') as args_before,
        list({slot: slot, value: value, source: source, line_no: line_no} order by slot)
            filter (role = 'arg_after') as args_after
    from first_arguments as line
    group by fault_id
),

-- Where no failure line names the kernel, a launch line with its task or its code does.
launch_lines as (
    select fault_id, arg_max(line.kernel_name, (line.logged_at, line.line_no)) as launched_kernel
    from (from query_table(failed) where failure.kernel_name is null) as launch
    join launches as line using (run_id)
    where internal.agrees(line.pid, launch.pid)
        and internal.nested_places(line.job, line.case_name, launch.job, folder_case)
        and coalesce(
            line.task_id = launch.task_id and line.stream_id = launch.stream_id,
            line.func_address = internal.code_address(main_record.pc_start)
        )
        and (origins = ['firmware'] or line.logged_at <= launch.logged_at)
    group by fault_id
),

-- A nano model's `.dbg` file names the operator of each task.
model_names as (
    select fault_id, min(op.op_name) as model_op_name, min(op.op_type) as model_op_type
    from query_table(failed) as launch
    join model_ops as op using (run_id, task_id)
    where internal.agrees(op.stream_id, launch.stream_id)
        and internal.nested_places(op.job, op.case_name, launch.job, folder_case)
    group by fault_id
    having count(distinct op.op_name) = 1
),

named as materialized (
    select
        launch.*,
        block,
        coalesce(failure.kernel_name, launched_kernel) as kernel_name,
        coalesce(clues, []) as clues,
        argument_lists.* exclude (fault_id),
        [it for it in clues if it.clue in ('failing_op', 'task_op', 'not_tvm')][1] as op_clue,
        coalesce(
            block.op_name,
            (op_clue).op_name,
            nullif(regexp_extract(kernel_name, '^(?:-?\d+_)+(.+?)(?:_tvmbin)?$', 1), ''),
            model_op_name
        ) as op_name,
        coalesce(block.op_type, (op_clue).op_type, model_op_type) as op_type,
        [it for it in clues if it.clue = 'super_kernel'][1].kernel_name as inner_kernel,
        internal.kernel_stem(coalesce(inner_kernel, failure.func_name, block.kernel_name, kernel_name)) as stem
    from query_table(failed) as launch
    left join blocks using (fault_id)
    left join clues using (fault_id)
    left join argument_lists using (fault_id)
    left join launch_lines using (fault_id)
    left join model_names using (fault_id)
),

-- A kernel's files and compile records lack the tiling key, so their name is a prefix of the launch's.
builds as materialized (
    select fault_id, build, build.file_id, build.operator_no
    from named
    join (from described where record in ('kernel_json', 'compile', 'implementation')) as build using (run_id)
    where starts_with(stem || '_', internal.kernel_stem(build.kernel_name) || '_')
    qualify row_number() over (
        partition by fault_id, build.record
        order by
            length(build.kernel_name) desc,
            not internal.nested_places(build.job, build.case_name, named.job, folder_case),
            build.logged_at desc, build.source
    ) = 1
),

build_records as (
    select
        fault_id,
        any_value(build) filter (build.record = 'kernel_json') as json,
        any_value(build) filter (build.record = 'compile') as compiled,
        any_value(build) filter (build.record = 'implementation') as implementation
    from builds
    group by fault_id
),

compiled_tensors as (
    select
        fault_id,
        list({role: role, slot: slot, dtype: dtype, shape: shape, format: format} order by role, slot)
            as compiled_tensors
    from builds
    join arguments using (file_id, operator_no)
    where arguments.record = 'compile'
    group by fault_id
)

select named.* exclude (op_clue), build_records.* exclude (fault_id), compiled_tensors
from named
left join build_records using (fault_id)
left join compiled_tensors using (fault_id);
