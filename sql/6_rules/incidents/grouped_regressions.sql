-- The rows of `internal.worse`, each with its incident. A kind says how its rows group through these columns, all
-- optional:
--   cause: rows of one run with equal causes are one incident. It must be equal from night to night.
--   cause_title, cause_reason: the incident in one line, and why its members are together.
--   cause_cases: how many cases the row stands for, where they have no rows of their own.
--   explains: 'case' if a failure of the same case follows from it, 'job' if the job's missing cases do.
-- `incident` is equal on all the rows of an incident, and `is_lead` marks the one that tells it best.
--
-- @stored per step
-- @remembers others: false
create view internal.grouped_regressions as
with worse as materialized (
    select *, row_number() over () as row_no
    from (from internal.worse union all by name select null::varchar as cause, null::varchar as cause_title,
        null::varchar as cause_reason where false)
    join (select line, step, run_id from internal.timeline) using (line, step)
),

causes as materialized (from internal.failure_causes semi join worse using (run_id)),

results as materialized (
    select run_id, job, case_name, is_failed, outcome from internal.case_runs semi join worse using (run_id)
        where outcome is not null
),

of_signatures as (
    select run_id, job, own_signature as signature,
        unnest(arg_min({cause: cause, title: title, reason: reason, has_culprit: has_culprit},
            (not is_root, case_name, title)))
    from causes
    group by run_id, job, own_signature
),

-- What each row says for itself.
own as materialized (
    select
        worse.* replace (
            coalesce(worse.cause, of_signatures.cause, 'failure '
                || signature, concat_ws('|', kind, job, case_name, subject))
                as cause,
            coalesce(cause_title, if(has_culprit, title, null),
                regexp_replace(detail, '[,;] in \d+ cases', '')) as cause_title,
            coalesce(cause_reason, reason) as cause_reason
        )
    from worse
    left join of_signatures using (run_id, job, signature)
),

of_cases as materialized (
    select
        run_id, job, case_name,
        unnest(arg_min({cause: cause, title: title, reason: reason, is_plain: kind = 'other'},
            (kind = 'other', is_root, logged_at, cause)))
    from causes
    group by run_id, job, case_name
),

-- A failure that a test reported is that test's. One that no test did may have ended the job.
of_jobs as materialized (
    select run_id, job, unnest(arg_max({cause: cause, title: title}, (kind <> 'other', logged_at, line_no, cause)))
    from causes
    anti join (select run_id, job, cause from of_cases semi join (from results where is_failed)
        using (run_id, job, case_name))
        using (run_id, job, cause)
    group by run_id, job
),

job_ends as materialized (
    select
        line, step, job, since_run_id,
        unnest(min({
            cause: coalesce(if(kind = 'job_died', of_jobs.cause, null), own.cause),
            title: coalesce(if(kind = 'job_died', of_jobs.title, null), cause_title)
        }))
    from own
    left join of_jobs using (run_id, job)
    where explains = 'job'
    group by line, step, job, since_run_id
),

-- pytest reports a module that it cannot import as one test, and unless told to go on it then runs no other.
modules as materialized (
    select run_id, job, case_name as module, cause, title, has_gone_on
    from of_cases
    join (select run_id, job, bool_or(outcome <> 'error') as has_gone_on from results group by all) using (run_id, job)
    semi join (from results where outcome = 'error') using (run_id, job, case_name)
    where ends_with(case_name, '.py')
),

-- The lowest `way` wins.
followers as (
    select row_no, 1 as way, of_cases.cause, title, reason
    from own join of_cases using (run_id, job, case_name)
    where kind in ('case_failed', 'not_as_known') and not is_plain
    union all
    select own.row_no, 2, source.cause, source.cause_title,
        coalesce(source.cause_reason, 'a test, and the values that failed it')
    from own
    join (from own where explains = 'case') as source using (line, step, job, case_name, since_run_id)
    where own.kind = 'case_failed'
    union all
    select row_no, 3, of_cases.cause, title, reason
    from own join of_cases using (run_id, job, case_name)
    where kind in ('case_failed', 'not_as_known')
    union all
    select row_no, 4, job_ends.cause, title, 'the end of one job'
    from own join job_ends using (line, step, job, since_run_id)
    where kind = 'case_missing' or kind = 'job_died' and own.cause <> job_ends.cause
    union all
    select row_no, 5, modules.cause, title, 'a module that could not be imported'
    from own
    join modules on (modules.run_id, modules.job, module) = (own.run_id, own.job, split_part(case_name, '::', 1))
    where kind = 'case_missing'
    union all
    select row_no, 6, stopped.cause, title, 'a module that could not be imported'
    from own
    join (select run_id, job, unnest(min({cause: cause, title: title})) from modules
        where not has_gone_on group by run_id, job) as stopped
        using (run_id, job)
    where kind = 'case_missing'
    union all
    select row_no, 7, concat_ws('|', kind, job, since_run_id), null, 'gone from one job in one run'
    from own
    where kind = 'case_missing'
),

members as materialized (
    select
        own.* exclude (row_no) replace (
            if(since_run_id is null, null, coalesce(followed.cause, own.cause)) as cause,
            coalesce(followed.title, cause_title) as cause_title,
            coalesce(followed.reason, cause_reason) as cause_reason
        ),
        followed.way
    from own
    left join (from followers qualify row_number() over (partition by row_no order by way, cause) = 1) as followed
        using (row_no)
),

-- A test that an echo took down, or that never passed, has no regression of its own.
cases as (
    select line, step, cause, count(*) as case_count, list_sort(list_distinct(min(case_name, 20))) as cases,
        list_sort(list_distinct(list(job))) as jobs
    from (
        select line, step, cause, job, case_name from members
        union
        select line, step, cause, job, case_name
        from causes
        join (select distinct line, step, run_id, cause from members) using (run_id, cause)
        anti join (select line, step, job, case_name from members where kind = 'case_failed')
            using (line, step, job, case_name)
    )
    where case_name <> ''
    group by all
),

led as (
    select
        *,
        row_number() over (
            partition by line, step, cause order by way nulls first, added_order nulls last, job, case_name, subject
        ) = 1 and cause is not null as is_lead,
        way in (2, 5, 6) or way = 4 and count(distinct job) over (partition by line, step, cause) = 1 as tells_reason
    from members
)

select
    led.* exclude (run_id, cause, cause_title, cause_reason, cause_cases, explains, way, tells_reason),
    internal.incident_id(cause) as incident_id,
    {
        -- A test that fails alone keeps its own words, which say how it ended.
        title: any_value(if(kind = 'case_failed' and case_count = 1 or kind = 'not_as_known', detail, cause_title))
            filter (is_lead) over incident,
        reason: coalesce(
            arg_max(cause_reason, coalesce(tells_reason, false)::int * 2 + is_lead::int) over incident,
            if(count(*) over incident > 1, 'one cause', 'alone')
        ),
        regression_count: count(*) over incident,
        new_count: count(*) filter (since_run_id = run_id) over incident,
        since_run_id: arg_min(since_run_id, since_step) over incident,
        is_broken: bool_or(metric is null and kind <> 'tensor_drift') over incident,
        is_card: starts_with(cause, 'card '),
        case_count: greatest(coalesce(case_count, 0), coalesce(sum(cause_cases) over incident, 0))::bigint,
        cases: coalesce(cases, []),
        jobs: [it for it in list_sort(list_distinct(coalesce(jobs, [])
            || list(distinct job) over incident)) if it <> '']
    } as incident
from led
left join (select line, run_id as since_run_id, step as since_step from internal.timeline) using (line, since_run_id)
left join cases using (line, step, cause)
window incident as (partition by line, step, cause);
