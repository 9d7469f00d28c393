-- `internal.fault_states` with the names of its runs, and what changed between the last good one and the next bad one.
--
-- @stored per step
-- @remembers faults: is_first and not is_stale
-- @remembers internal.case_runs: shows_faults and (last(1 per case_name, shows_faults) or bool_or(has_fault) over (
--   partition by line, case_name, shows_faults order by step rows between 1 preceding and 1 following))
create view internal.fault_stories as
with named as materialized (
    select line, step, run_id, commit_sha, cann from internal.timeline join runs using (run_id)
),
facts as (select distinct run_id, commit_sha, cann from named)
select
    states.*,
    now.run_id,
    first.run_id as first_run_id,
    since.run_id as since_run_id,
    reported.run_id as reported_run_id,
    good.commit_sha as last_good_commit,
    since.commit_sha as first_bad_commit,
    good.cann as last_good_cann,
    since.cann as first_bad_cann,
    nullif(concat_ws(
        ', ',
        case
            when good.commit_sha <> since.commit_sha
            then 'commit ' || left(good.commit_sha, 10) || '..' || left(since.commit_sha, 10)
        end,
        case when good.cann <> since.cann then format('CANN {} to {}', good.cann, since.cann) end
    ), '') as changes
from internal.fault_states states
join named now on now.line = states.line and now.step = states.step
join named first on first.line = states.line and first.step = states.first_step
join named since on since.line = states.line and since.step = states.since_step
join named reported on reported.line = states.line and reported.step = states.reported_step
left join facts good on good.run_id = states.last_good_run_id;
