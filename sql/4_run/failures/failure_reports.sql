-- `internal.merged_reports`, each with its id and summary, and with why it may blame nothing. It is `failures` before
-- anything is said of what followed from what.
--
-- @stored per run
create view internal.failure_reports as
with results as materialized (
    select run_id, job, case_name, file_id, line_no, internal.is_failure(outcome) as has_failed, message
    from cases
    where is_final
),

ends as (select run_id, job, outcome = 'died' as has_died, outcome = 'passed' as has_passed from internal.job_results),

-- Logs that lie outside every job belong to all the run's tests.
tested_jobs as (
    select
        run_id, coalesce(job, '') as job,
        not bool_or(coalesce(has_died, false) or has_failed and coalesce(internal.is_wrapper(message), true))
            as went_well
    from results
    left join ends using (run_id, job)
    group by grouping sets ((run_id, job), (run_id))
    having job is distinct from ''
),

tested_files as (
    select file_id, max(line_no) as last_result_line from results group by all having not bool_or(has_failed)
),

log_times as (
    select run_id, max(try_cast(value as timestamp)) as last_log_began_at
    from run_facts
    where name = 'first_log_time'
    group by all
)

select
    reports.* exclude (title) replace (
        -- Log folders outlive jobs. The margin covers an unstated zone, and a device's clock starts in 1970.
        is_stale or is_superseded or coalesce(
            fault_id is null and origin = 'log' and year(logged_at) > 2000
            and logged_at < least(timezone('UTC', started_at), last_log_began_at) - interval 13 hours
            and last_log_began_at is not null,
            false
        ) as is_stale
    ),
    coalesce(fault_id,
        left(md5(concat_ws('|', reports.file_id, reports.line_no, case_name, pid, writer, signature)), 12))
        as failure_id,
    facts.host,
    facts.node,
    strength = 'wrapper' as is_wrapper,
    tests.case_name is not null as is_in_test,
    coalesce(
        case
            when kind = 'hardware' or fault_id is not null then false
            when tests.case_name is not null then not tests.has_failed
            -- A script stops its server when it is done, and the server complains.
            when wording = 'killed' or strength = 'wrapper' and kind = 'other' then coalesce(went_well, ends.has_passed)
            when kind in ('communication', 'hang', 'crash', 'core_error') then false
            when origin = 'log' then coalesce(went_well, ends.has_passed)
            -- The program caught an error of its own, went on, and ended well.
            when kind = 'other' and code is null and is_caught and lines_after > 0 and ends.has_passed then true
            when reports.line_no < last_result_line then went_well
            -- A server that the tests drove refused a request, and went on.
            else went_well and kind in ('invalid_argument', 'other') and lines_after > 0
        end,
        false
    ) as is_provoked,
    case
        when starts_with(title, '{device}') then concat(
            replace(title, '{device}', coalesce('Device ' || device_id, 'The device')),
            ' on a request for ' || format_bytes(size_bytes), '.'
        )
        else concat(
            title,
            ' (' || nullif(concat_ws(
                ', ', if(fault_id is null and title is not null, operator, null), 'peer ' || peer, 'port ' || port,
                if(strength in ('code', 'vague') and title is not null, code || ': ' || meaning, null)
            ), '') || ')',
            if(title is null, '', ': '),
            if(length(reports.message) > 300, left(reports.message, 300) || ' ...', reports.message),
            if(title is null, ' (' || code || ': ' || meaning || ')', null)
        )
    end as summary
from internal.merged_reports as reports
join (select run_id, started_at from runs) using (run_id)
left join (select file_id, host, node, is_superseded from internal.file_facts) as facts using (file_id)
left join (select run_id, job, case_name, has_failed from results) as tests using (run_id, job, case_name)
left join tested_jobs using (run_id, job)
left join ends using (run_id, job)
left join tested_files using (file_id)
left join log_times using (run_id);
