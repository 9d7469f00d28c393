-- One row per output and set of inputs that gave it different bits, within a run or between runs of one series, commit
-- and CANN version. Where inputs were not recorded, it lists a tensor only if its values barely moved or an old result
-- came back: one that is simply new each night probably has random inputs. It reads no values.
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
with outputs as (
    select
        *,
        string_agg(coalesce(digest, '?'), ' ' order by slot) filter (role = 'input') over (
            partition by run_id, case_name, op_key
        ) as inputs
    from tensors
    where origin is distinct from 'exception_dump' and is_golden is not true
    qualify coalesce(role, 'output') = 'output' and digest is not null and inputs like '%?%' is not true
),

-- Known inputs make any two executions of an operator comparable, such as two steps of one run.
repeats as (
    select
        outputs.*,
        runs.series,
        runs.commit_sha,
        runs.cann,
        row_number() over (order by runs.started_at nulls first, internal.name_order(run_id), execution_no) as turn,
        if(inputs is null, tensor_key, concat_ws('/', rank, thread_id, internal.plain_name(op_name), slot, inputs))
        as task
    from outputs
    inner join runs using (run_id)
),

changes as (
    select
        *,
        digest <> lag(digest) over same_task as is_change,
        lag(position_sums) over same_task as previous_sums,
        internal.estimated_distance(position_sums, previous_sums) / nullif(l2_norm, 0) as spread
    from repeats
    window same_task as (partition by series, commit_sha, cann, case_name, task order by turn)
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
        count(distinct digest) as digest_count,
        max(spread) as estimated_spread,
        list(run_id order by turn) as turns,
        count_if(is_change) >= count(distinct digest) as came_back
    from changes
    group by series, commit_sha, cann, case_name, task
    having count(distinct digest) > 1
)

select
    * exclude (turns, came_back),
    list_filter(turns, lambda run, place: place = 1 or run <> turns[place - 1]) as run_ids,
    turns[-1] as last_run_id
from varying
where
    (inputs_equal or came_back or estimated_spread < 0.01)
    and (commit_sha is not null or came_back or execution_count < 2 * digest_count or turns[1] = turns[-1]);
