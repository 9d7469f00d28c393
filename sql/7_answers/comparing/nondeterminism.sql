-- One row per output and set of inputs that gave it different bits, within a run or between runs of one series, commit
-- and CANN version. Where inputs were not recorded, it lists a tensor only if its values barely moved or an old result
-- came back: one that is simply new each night probably has random inputs. It reads no values.
-- Left out are leftover memory, random operators, and calls that read what the dumps do not show: modules, parameter
-- gradients, and collectives whose other ranks are missing.
--
-- series: The series of the runs.
-- commit_sha: Their commit. If unknown, a single lasting change is taken for a change of code, and left out.
-- tensor_key: The tensor, in the latest of the runs.
-- slot: Which output.
-- inputs_equal: True if its operator's inputs had the same bits each time; null if they were not recorded.
-- execution_count: Times it was computed.
-- digest_count: Different results.
-- estimated_spread: Greatest norm of the difference between successive results over their norm, from `position_sums`.
-- run_ids: The runs, in order.
-- last_run_id: The latest of them.
create view nondeterminism as
with described as (
    select *, coalesce(digest, checksum) as bits, if(digest is null, split_part(checksum, ':', 1), '') as bits_kind
    from internal.keyed_tensors
    where origin is distinct from 'exception_dump' and is_golden is not true and not (is_leftover or is_echo)
),

given as (
    select run_id, job, case_name, work_key, string_agg(coalesce(bits, '?'), ' ' order by rank, slot) as given_bits
    from described
    where role = 'input'
    group by all
),

outputs as (
    select
        *,
        coalesce(given_bits, other_arguments) || concat('/', other_arguments, '/', saved_inputs) as inputs
    from described
    left join given using (run_id, job, case_name, work_key)
    where
        coalesce(role, 'output') = 'output' and bits is not null and given_bits like '%?%' is not true
        and not has_hidden_inputs and blind_spot is null
),

-- Known inputs make any two executions of an operator comparable, such as two steps of one run.
repeats as (
    select
        outputs.*,
        runs.series,
        runs.commit_sha,
        runs.cann,
        row_number() over (order by runs.started_at nulls first, internal.name_order(run_id), execution_no) as turn,
        concat_ws(
            '/', bits_kind,
            if(inputs is null, tensor_key, concat_ws('/', rank, thread_id, internal.plain_name(op_name), slot, inputs))
        ) as task
    from outputs
    inner join runs using (run_id)
),

changes as (
    select
        *,
        bits <> lag(bits) over same_task as is_change,
        lag(position_sums) over same_task as previous_sums,
        internal.estimated_distance(position_sums, previous_sums) / nullif(l2_norm, 0) as spread
    from repeats
    window same_task as (partition by series, commit_sha, cann, job, case_name, task order by turn)
),

varying as (
    select
        series,
        commit_sha,
        case_name,
        arg_max(tensor_key, turn) as tensor_key,
        any_value(op_type) as op_type,
        any_value(op_name) as op_name,
        any_value(slot) as slot,
        any_value(desc_id) as desc_id,
        if(any_value(inputs) is null, null, true) as inputs_equal,
        count(*) as execution_count,
        count(distinct bits) as digest_count,
        max(spread) as estimated_spread,
        list(run_id order by turn) as turns,
        count_if(is_change) >= count(distinct bits) as came_back,
        job
    from changes
    group by series, commit_sha, cann, job, case_name, task
    having count(distinct bits) > 1
)

select
    * exclude (turns, came_back, job),
    list_filter(turns, lambda run, place: place = 1 or run <> turns[place - 1]) as run_ids,
    turns[-1] as last_run_id,
    job
from varying
where
    (inputs_equal or came_back or estimated_spread < 0.01)
    and (commit_sha is not null or came_back or execution_count < 2 * digest_count or turns[1] = turns[-1]);
