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
-- commits: The commits that may have caused it, as `A..B`: up to `since_run_id`, from `baseline_run_id` or else the run
--   before. For a fixed incident, those that may have fixed it: from the last run that had it to this one.
-- commits_url: The page of those commits.
create view incidents as
with muted as (
    select run_id, incident_id, if(count(known_as) = count(*), mode(known_as order by known_as), null) as known_as,
        count(*) filter (status = 'new' and known_as is null) > 0 as fails_gate
    from internal.judgements
    where status in ('new', 'ongoing')
    group by all
),
commits as materialized (
    select run_id, commit_sha, lag(commit_sha) over (partition by series order by run_no) as commit_before
    from internal.ordered_runs
),
dated as (
    select
        states.*,
        tonight.run_id,
        if(status = 'fixed', seen.commit_sha, coalesce(good.commit_sha, since.commit_before)) as from_commit,
        if(status = 'fixed', own.commit_sha, since.commit_sha) as to_commit
    from internal.incident_states as states
    join internal.timeline as tonight using (line, step)
    left join commits as own on own.run_id = tonight.run_id
    left join commits as seen on seen.run_id = seen_run_id
    left join commits as good on good.run_id = baseline_run_id
    left join commits as since on since.run_id = since_run_id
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
    if(from_commit <> to_commit, left(from_commit, 10) || '..' || left(to_commit, 10), null) as commits,
    internal.commits_link(repository, coalesce(run_url, job_url), from_commit, to_commit) as commits_url
from dated
left join muted using (run_id, incident_id)
left join internal.incident_owners using (run_id, incident_id)
left join (select run_id, job, url as job_url from internal.job_results) using (run_id, job)
left join (select run_id, url as run_url, repository from internal.ordered_runs) using (run_id);
