-- One row per output that had different bits although its inputs were the same. It looks within one run, and across
-- runs with the same series, commit and CANN version. If the inputs were not recorded, an output is listed only if it
-- changed very little, or if an old result came back. An output that is different in every run probably has random
-- inputs. Random operators and memory that was never filled are left out. So are calls that read something that is not
-- in the dumps, such as modules, parameter gradients, and collectives whose other ranks are missing. This view does not
-- read tensor values.
--
-- series: The series of the runs.
-- commit_sha: The commit of the runs. If it is unknown, one change that then stays is taken as a code change, and is
--   left out.
-- tensor_key: The tensor's key in the latest of the runs.
-- slot: Which output of the operator it is.
-- inputs_equal: True if its operator's inputs had the same bits each time; null if they were not recorded.
-- execution_count: How many times it was computed.
-- digest_count: How many different results it had.
-- estimated_spread: The largest change from one result to the next: the norm of the difference, divided by the norm of
--   the results. It is estimated from `position_sums`.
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
