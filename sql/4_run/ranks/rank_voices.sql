-- One row per failure that a rank of `ranks` wrote.
--
-- culprit_failure_id: The root rank's own first error; null if that rank is silent, or if nobody is named.
create view internal.rank_voices as
select distinct on (failure_id) *
from (
    select
        run_id,
        unnest(failure_ids) as failure_id,
        launch_id,
        rank,
        name,
        host,
        state,
        verdict,
        bool_or(state = 'root') over (partition by launch_id) as is_rank_named,
        arg_min(states.failure_id, (rank, name)) filter (state = 'root') over (partition by launch_id)
            as culprit_failure_id
    from internal.rank_states as states
)
order by failure_id, launch_id;
