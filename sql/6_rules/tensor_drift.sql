-- The first tensor of a case that moved although it was steady, or although its operator's inputs did not.
-- `moves` names rows of `internal.tensor_moves`, and `nonfinite_rows` those of `internal.new_nonfinite`.
create macro internal.tensor_drift(moves, nonfinite_rows) as table
with nights as materialized (
    select *, coalesce(lag(distance) over tensor > 1, false) as follows_move
    from query_table(moves) semi join (from query_table(moves) where is_unusual) using (line, case_name, tensor_key)
    window tensor as (partition by line, case_name, tensor_key, nonfinite order by step)
),
-- A move may go back to where the last one came from, or to where the last burst of moves did.
changes as (
    select
        *,
        coalesce(least(
            internal.tensor_distance(figures, last_origin), internal.tensor_distance(figures, burst_origin)
        ) <= 1, false) as goes_back
    from (
        select
            *,
            last_value(previous) over earlier as last_origin,
            last_value(if(follows_move, null, previous) ignore nulls) over earlier as burst_origin
        from nights
        where distance > 1
        window earlier as (
            partition by line, case_name, tensor_key, nonfinite order by step
            range between history_runs * 2 preceding and 1 preceding
        )
    )
),
swings as (
    select *, count(*) filter (not goes_back) over tensor as swing
    from changes
    window tensor as (partition by line, case_name, tensor_key, nonfinite order by step)
),
-- Going back is a repair; going back on the repair is drift again.
repairs as (
    select
        *,
        row_number() over (partition by line, case_name, tensor_key, nonfinite, swing order by step) % 2 = 0
        and not is_pinned as is_repair
    from swings
),
spoilt as (select distinct line, step, case_name from query_table(nonfinite_rows)),
-- A NaN upstream moves finite tensors too, and is reported as such.
events as (
    select
        line, step, case_name, tensor_key, nonfinite, is_repair,
        is_unusual and not is_repair and (not follows_move or goes_back or is_pinned)
        and (is_determined or spoilt.step is null) as is_drift,
        run_id, previous_run_id, previous, figures, is_determined
    from repairs left join spoilt using (line, step, case_name)
),
drifted as (
    select nights.line, nights.step, nights.case_name, nights.tensor_key, nights.execution_no, event
    from nights
    asof join (from events where is_drift or is_repair) event
        on event.line = nights.line and event.case_name = nights.case_name and event.tensor_key = nights.tensor_key
        and event.nonfinite = nights.nonfinite and event.step <= nights.step
    where event.is_drift and nights.step < event.step + nights.history_runs
),
firsts as (
    select line, step, case_name, arg_min(event, execution_no) as first, count(*) as tensor_count
    from drifted
    group by line, step, case_name, event.step
)
select
    line,
    step,
    'tensor_drift' as kind,
    case_name,
    first.tensor_key as subject,
    concat(
        internal.tensor_name(first.tensor_key), ' ', internal.drift_text(first.figures, first.previous),
        if(first.is_determined, ' while its inputs stayed the same', ''),
        if(tensor_count > 1, format('; {} moved with it', internal.counted(tensor_count - 1, 'later tensor')), '')
    ) as detail,
    first.previous_run_id as baseline_run_id,
    first.run_id as since_run_id,
    first.tensor_key as tensor_key
from firsts;
