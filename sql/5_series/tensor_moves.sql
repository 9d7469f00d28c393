-- `internal.tensor_distances`, with whether a tensor's history makes a move mean something.
--
-- @stored per step
-- @needs internal.tensor_distances
-- @remembers internal.tensor_distances: last(history_runs per job, case_name, tensor_key, nonfinite)
--   or distance > 1 and step > last_step - 2 * history_runs
create view internal.tensor_moves as
with with_history as (
    select
        *,
        count(distance) over history as compared,
        count(*) filter (distance > 1) over history as moved,
        -- Noise may straddle the tolerance; an incident is usually far beyond it.
        coalesce(avg(distance) filter (distance <= noise_factor) over history, 0) as jitter,
        count(*) filter (has_same_inputs and distance >= 0) over history as compared_on_same,
        count(*) filter (has_same_inputs and distance > 1) over history as moved_on_same,
        max(distance) filter (has_same_inputs) over history as most_on_same
    from internal.tensor_distances cross join settings
    window history as (
        partition by line, job, case_name, tensor_key, nonfinite order by step
        rows between history_runs preceding and 1 preceding
    )
),
with_neighbours as (
    select
        *,
        -- One incident and its repair are two moves, which even a short history may hold.
        moved * 4 > compared and not (moved <= 2 and compared - moved >= 2) as is_restless,
        bool_or(is_restless) over (partition by run_id, job, case_name) as has_restless_neighbour,
        role = 'output' and bool_or(is_restless and role = 'input') over (partition by run_id, job, case_name, work_key)
            as has_restless_input
    from with_history
),
-- A pinned baseline may have no past. The run's own series then tells whether the tensor is random.
restless_in_own_series as (
    select run_id, job, case_name, tensor_key, true as is_pinned, true as is_restless_elsewhere
    from with_neighbours
    where line <> 'pinned' and moved * 2 > compared
        and run_id in (select run_id from internal.timeline where is_pinned)
),
classed as (
    select
        *,
        case
            when distance is null then false
            when compared = 0 then is_pinned and is_restless_elsewhere is null and nonfinite = 0
            -- A flag or an index that depends on random data is often equal by chance.
            when numel <= 8 and has_restless_neighbour then compared >= 8 and moved = 0
            -- Small values that follow random inputs can stay within the absolute tolerance on most nights.
            when has_restless_input and jitter > 0 then false
            else not is_restless
        end as is_steady,
        coalesce(has_same_inputs and distance >= 0 and nonfinite < 2, false) as is_determined
    from with_neighbours left join restless_in_own_series using (run_id, job, case_name, tensor_key, is_pinned)
)
select
    line, step, run_id, is_pinned, job, case_name, tensor_key, execution_no, role, nonfinite, figures, previous,
    rank, is_delivered, previous_run_id, distance, follows_move, goes_back is true as goes_back, is_determined,
    is_restless or (compared > 0 and has_restless_neighbour) as is_restless,
    is_steady or is_determined as is_judged,
    -- The jitter of a short history is poorly known, so it gets more room.
    distance > if(compared = 0, if(is_pinned, 1, 2), greatest(1, jitter * noise_factor * (1 + 4 / compared))) and (
        is_steady
        or (is_determined and (moved_on_same * 4 <= compared_on_same or distance > most_on_same * noise_factor))
    ) as is_unusual
from classed left join internal.tensor_returns using (line, step, job, case_name, tensor_key);
