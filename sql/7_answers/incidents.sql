-- One row per run and cause. It groups the rows of `regressions` and `ongoing_regressions`, which carry its id.
--
-- incident_id: Made from the cause, so equal from night to night.
-- status: `new`, `ongoing`, `back`, or `fixed` in the first run where the same things ran again and were well.
-- place: From 1 for the worst of its run: first what fails the gate, then what is broken before what only moved, then
--   by `case_count`.
-- kind: That of the regression that tells it best.
-- title: The cause in one line.
-- reason: Why its members are together.
-- case_count: The cases that it took down.
-- cases: The first 20 of them, by name.
-- jobs: The jobs that it touches.
-- regression_count: Its members in this run.
-- new_count: Those that are new. Above 0 for an ongoing incident that spreads.
-- job: That of the regression that tells it best.
-- case_name: The same.
-- signature: The same; joins to `failures` and `faults`.
-- since_run_id: The run in which it began, or last came back.
-- baseline_run_id: The last good run of that regression.
-- known_as: The known issue, if every member is muted by one.
-- owner: Whose it is, from `owners.toml`.
-- url: The page of `job` at the CI service, else that of the run.
-- commits_url: The page of the commits up to `since_run_id`, from `baseline_run_id` or else the run before.
create view incidents as
with muted as (
    select run_id, incident_id, if(count(known_as) = count(*), mode(known_as order by known_as), null) as known_as,
        count(*) filter (status = 'new' and known_as is null) > 0 as fails_gate
    from internal.judgements
    where status in ('new', 'ongoing')
    group by all
)
select
    run_id,
    incident_id,
    status,
    row_number() over (
        partition by run_id
        order by status = 'fixed', known_as is not null, fails_gate desc, is_broken desc, case_count desc,
            regression_count desc, job, case_name, incident_id
    ) as place,
    kind,
    title,
    reason,
    case_count,
    cases,
    jobs,
    regression_count,
    new_count,
    job,
    case_name,
    signature,
    since_run_id,
    baseline_run_id,
    known_as,
    owner,
    internal.web_link(coalesce(job_url, run_url)) as url,
    internal.commits_link(repository, coalesce(run_url, job_url), coalesce(good_commit, commit_before), bad_commit)
        as commits_url
from internal.incident_states
join internal.timeline using (line, step)
left join muted using (run_id, incident_id)
left join internal.incident_owners using (run_id, incident_id)
left join (select run_id, job, url as job_url from internal.job_results) using (run_id, job)
left join (select run_id, url as run_url, repository from internal.ordered_runs) using (run_id)
left join (select run_id as baseline_run_id, commit_sha as good_commit from internal.ordered_runs)
    using (baseline_run_id)
left join (
    select run_id as since_run_id, commit_sha as bad_commit,
        lag(commit_sha) over (partition by series order by run_no) as commit_before
    from internal.ordered_runs
) using (since_run_id);
