-- One row per run and incident, which is a group of regressions with one cause. The regressions are in `regressions`
-- and `ongoing_regressions`, with the same `incident_id`. The main regression of an incident is the one that shows the
-- cause best.
--
-- incident_id: The id. It is made from the cause, so it is the same in every run.
-- status: `new`, `ongoing`, `back` or `fixed`. It is fixed in the first run where the same cases ran again and were
--   good.
-- place: 1 for the worst incident of the run, then 2, and so on. Incidents that fail the gate come first. Next, what is
--   broken comes before what only drifted or got slower. Next, more cases come before fewer.
-- kind: The kind of its main regression.
-- title: The cause in one line.
-- reason: Why its regressions are one incident.
-- case_count: How many cases it affects.
-- cases: The first 20 of those cases, by name.
-- jobs: The jobs that it affects.
-- regression_count: How many regressions it has in this run.
-- new_count: How many of them are new. If an ongoing incident has new ones, it is spreading.
-- job: The job of its main regression.
-- case_name: The case of its main regression.
-- signature: The signature of its main regression; joins to `failures` and `faults`.
-- since_run_id: The run in which it began, or last came back.
-- baseline_run_id: The last good run of its main regression.
-- known_as: The known issue, if known issues cover all its regressions.
-- owner: Its owner, from `owners.toml`.
-- url: The web page of `job` at the CI service. If there is none: the page of the run.
-- commits: The commits that may have caused it, as `A..B`. They go from `baseline_run_id` to `since_run_id`. If there
--   is no baseline, they start at the run before. For a fixed incident, they are the commits that may have fixed it:
--   from the last run that had it to this run.
-- commits_url: A web page that lists those commits.
create view incidents as
with present as materialized (
    select run_id, incident_id, status, known_as, kind, job, case_name, signature, detail
    from internal.judgements
    where status in ('new', 'ongoing')
),
muted as (
    select run_id, incident_id, if(count(known_as) = count(*), mode(known_as order by known_as), null) as known_as,
        count(*) filter (status = 'new' and known_as is null) > 0 as fails_gate
    from present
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
left join internal.incident_owners('present') using (run_id, incident_id)
left join (select run_id, job, url as job_url from internal.job_results) using (run_id, job)
left join (select run_id, url as run_url, repository from internal.ordered_runs) using (run_id);
