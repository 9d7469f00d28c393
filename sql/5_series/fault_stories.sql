-- `internal.fault_states` with the names of its runs, and what changed between the last good one and the next bad one.
-- Once it is fixed, that is between the last bad one and this one.
--
-- @stored per step
-- @remembers faults: is_first and not is_stale
-- @remembers internal.case_runs: is_failed and bool_or(has_fault and case_name = '') over (partition by line, job,
--   step)
--   or shows_faults and (
--     last(1 per job, case_name, shows_faults)
--     or bool_or(has_fault) over (
--       partition by line, job, case_name, shows_faults order by step rows between 1 preceding and 1 following)
--     or lag(is_failed) over (partition by line, job, case_name, shows_faults or is_failed order by step))
-- @remembers internal.job_results: true
-- @remembers internal.stand_ins: false
create view internal.fault_stories as
with named as materialized (from internal.timeline),
facts as materialized (select run_id, job, commit_sha, cann from internal.job_results)
select
    states.*,
    now.run_id,
    first.run_id as first_run_id,
    since.run_id as since_run_id,
    reported.run_id as reported_run_id,
    good.commit_sha as last_good_commit,
    bad.commit_sha as first_bad_commit,
    good.cann as last_good_cann,
    bad.cann as first_bad_cann,
    nullif(concat_ws(
        ', ',
        case
            when earlier.commit_sha <> later.commit_sha
            then 'commit ' || left(earlier.commit_sha, 10) || '..' || left(later.commit_sha, 10)
        end,
        case when earlier.cann <> later.cann then format('CANN {} to {}', earlier.cann, later.cann) end
    ), '') as changes
from internal.fault_states states
join named now on now.line = states.line and now.step = states.step
join named first on first.line = states.line and first.step = states.first_step
join named since on since.line = states.line and since.step = states.since_step
join named reported on reported.line = states.line and reported.step = states.reported_step
join named seen on seen.line = states.line and seen.step = states.seen_step
left join facts good on good.run_id = states.last_good_run_id and good.job = states.job
left join facts bad on bad.run_id = since.run_id and bad.job = states.job
left join facts earlier
    on earlier.run_id = if(status = 'fixed', seen.run_id, states.last_good_run_id) and earlier.job = states.job
left join facts later on later.run_id = if(status = 'fixed', now.run_id, since.run_id) and later.job = states.job;
