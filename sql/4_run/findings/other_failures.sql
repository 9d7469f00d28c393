-- One row per failure in a run that is no AI Core fault, or whose fault was not recorded. A remark blames neither
-- a kernel nor the device: a result code alone, for one, proves no shortage of memory.
create macro internal.other_failures(wanted_run) as table
with known as materialized (select pid, is_stale from faults where run_id = wanted_run),

-- One shortage fills several lines, and not all of them name the process or the device.
shortage_lines as materialized (
    select line.* replace (
        if(line_no <= last_line, sections.case_name, line.case_name) as case_name,
        coalesce(pid, min(pid) over (partition by line.case_name, device_id, size_bytes)) as pid,
        coalesce(device_id, min(device_id) over (partition by line.case_name, pid)) as device_id
    )
    from (from memory_events where run_id = wanted_run and event = 'oom') as line
    asof left join internal.test_sections as sections on sections.file_id = line.file_id and first_line <= line_no
),

shortages as (
    select
        arg_max(case_name, (length(case_name), case_name)) as case_name,
        pid,
        device_id,
        min(logged_at) as logged_at,
        arg_min(size_bytes, (logged_at, source, line_no)) as size_bytes,
        list(internal.quoted(line, message) order by logged_at, source, line_no)[:3] as evidence
    from shortage_lines as line
    group by pid, device_id, if(pid is null, case_name, null)
),

peaks as (
    select case_name, pid, max(peak_bytes) as peak_bytes
    from memory_peaks
    where run_id = wanted_run and pid in (select pid from shortage_lines)
    group by all
),

results as (
    select
        *,
        case
            when code in ('507017', '507018', '0x2a') then 'aicpu_failure'
            when code in ('207001', '507033') then 'unproven_shortage'
            when code in ('507053', '507054', '507055') then 'device_failure'
            when starts_with(code, '507') or internal.result_kind(code) is not null then 'unexplained_result'
        end as topic
    from error_codes
    where run_id = wanted_run and origin is distinct from 'firmware'
),

observations as materialized (
    select
        case_name, pid, source, line_no, logged_at, if(clue = 'ras_fault', 'device_failure', clue) as topic,
        message as text
    from fault_clues
    where run_id = wanted_run and clue in ('aicpu_failure', 'ras_fault')
    union all
    select case_name, pid, source, line_no, logged_at, 'host_out_of_memory', message
    from memory_events
    where run_id = wanted_run and event = 'host_oom'
    union all
    select case_name, null, source, line_no, null, 'lone_assert', message
    from prints
    where run_id = wanted_run and is_assert and not exists (from known where not is_stale)
    union all
    select
        case_name, null, source, null, null, 'lone_dump',
        concat(
            'task ', min(task_id), ', operator ' || min(nullif(op_name, '')),
            '; NaN or Inf in input ' || string_agg(slot, ', ' order by slot)
                filter (role = 'input' and nan_count + inf_count > 0 and may_be_misaligned is not true)
        )
    from internal.stored_tensors
    where run_id = wanted_run and origin = 'exception_dump' and not exists (from known)
    group by case_name, source
    union all
    select case_name, pid, source, line_no, logged_at, topic, concat_ws(': ', 'result ' || code, meaning)
    from results
    where topic is not null
),

-- A result code needs no remark where a line of the same process accounts for it.
accounts as (
    select pid, unnest(['unexplained_result', 'device_failure']) as topic from known
    union
    select pid, unnest(['unexplained_result', 'unproven_shortage']) from shortage_lines
    union
    select pid, 'unexplained_result' from observations where topic in ('aicpu_failure', 'device_failure', 'lone_assert')
),

remarks as (
    from observations
    anti join accounts on accounts.topic = observations.topic and internal.agrees(accounts.pid, observations.pid)
),

wordings as (
    from (
        values
            (
                'aicpu_failure', 'An AI CPU task failed, which is not an AI Core fault.',
                'Read that process''s device log, debug/device-N, for the operator''s own message.'
            ),
            (
                'host_out_of_memory', 'The host, not the device, could not allocate memory.',
                'Check the memory limit of the job or its container.'
            ),
            (
                'lone_assert', 'A kernel failed its own assertion, but the fault''s lines were not recorded.',
                'Find which input or tiling value breaks that condition.'
            ),
            (
                'lone_dump', 'An exception dump was written, but the fault''s lines were not recorded.',
                'Diagnose it together with the console or the host log, ~/ascend/log/debug/plog.'
            ),
            (
                'device_failure', 'The runtime reports a fault of the device itself.',
                'Run the case on another card, and check this one with `npu-smi info -t health`.'
            ),
            (
                'unproven_shortage',
                'A call failed with a result that has several causes, and no line shows a failed device allocation.',
                'Read the errors before it in the host log: a busy device or a network resource gives the same result.'
            ),
            (
                'unexplained_result', 'A runtime call failed, but no line names a kernel or a core.',
                'Diagnose the host log, ~/ascend/log/debug/plog, or the whole console.'
            )
    ) as wordings (topic, cause, next_step)
)

select
    wanted_run as run_id,
    case_name,
    'out_of_memory' as kind,
    false as is_remark,
    concat(
        coalesce('Device ' || device_id, 'The device'), ' ran out of memory',
        ' on a request for ' || format_bytes(size_bytes),
        '; the process had held up to ' || format_bytes(peak_bytes), '.'
    ) as cause,
    'Lower the batch or cache size, look for other jobs on the card (`npu-smi info`), and see memory_peaks for growth.'
        as next_step,
    pid,
    device_id,
    logged_at,
    size_bytes,
    evidence
from shortages
left join peaks using (case_name, pid)
union all by name
select
    wanted_run as run_id,
    case_name,
    topic as kind,
    topic not in ('lone_assert', 'device_failure') as is_remark,
    cause,
    next_step,
    min(pid) as pid,
    min(logged_at) as logged_at,
    list(internal.quoted(remark, text) order by source, line_no)[:2] as evidence
from remarks as remark
join wordings using (topic)
group by all;
