-- One row per console of a job's last attempt, and per `conclusion` that is stated for it: how it ends.
create view internal.job_endings as
with conclusions as (
    select run_id, job, file_id, source, value, regexp_replace(lower(value), '[- ]', '_', 'g') as word
    from run_facts
    where name = 'conclusion'
),

endings as (
    select *, false as is_stated from console_ends
    union all by name
    select
        run_id, job, file_id, source, true as is_stated, 'the CI service concluded: ' || value as message,
        case
            when word in ('success', 'succeeded', 'passed', 'pass', 'ok') then 'result'
            when word in ('skipped', 'not_built', 'manual') then 'skipped'
            when word in ('cancelled', 'canceled', 'aborted') then 'cancelled'
            when word in ('timed_out', 'timeout') then 'timeout'
            when word in ('startup_failure', 'stale', 'action_required', 'in_progress', 'running') then 'no_result'
            else 'exit_status'
        end as ending
    from conclusions
    where word <> 'neutral'
)

select endings.*, shard
from endings join internal.file_scopes as scopes using (run_id, job, file_id)
where not is_superseded;
