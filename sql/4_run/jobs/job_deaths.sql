-- One row per job that did not come to a proper end, with the sign that says most about why.
create view internal.job_deaths as
with failed as materialized (
    select run_id, job, case_name, test_id, file_id, source, line_no, shard, is_cut_short is true as is_cut_short
    from cases join internal.file_scopes using (run_id, job, file_id)
    where is_final and internal.is_failure(outcome) and not is_superseded
),

bad_ends as materialized (from internal.job_endings where ending not in ('result', 'skipped')),

explained as (
    select file_id from bad_ends where ending = 'exit_status' and failed_tests > 0
    union
    -- A console outside every job may be that of the whole pipeline.
    select bad_ends.file_id
    from bad_ends join (select distinct run_id, job, shard from failed) as failing using (run_id)
    where ending = 'exit_status' and failed_tests is null
        and bad_ends.job in (failing.job, '') and internal.agrees(bad_ends.shard, failing.shard)
    union
    -- A runner that gives each test a process and a log outlives the test, and reports it.
    select bad_ends.file_id
    from bad_ends join failed using (run_id, job)
    where not is_stated and not is_cut_short and failed.file_id <> bad_ends.file_id and contains(
        '_' || internal.name_slug(parse_filename(bad_ends.source)) || '_',
        '_' || internal.name_slug(internal.test_path(test_id)[-1]) || '_'
    )
),

signs as (
    select
        run_id, job, ending, source, line_no, is_stated,
        concat(
            case ending
                when 'signal' then 'ended in ' || coalesce(signal, 'a signal')
                when 'timeout' then 'ran into a time limit'
                when 'cancelled' then 'was cancelled'
                when 'no_result' then if(is_stated, 'did not finish', 'its console stops with no result')
                else coalesce('ended with exit status ' || exit_status, 'failed') || ', which no failed test explains'
            end,
            ' during ' || running_test,
            if(is_stated, ' (' || message || ')', '')
        ) as detail
    from bad_ends anti join explained using (file_id)
    union all by name
    -- The first release kept no ends of consoles.
    select run_id, job, 'no_result' as ending, source, line_no, 'its console stops during ' || test_id as detail
    from failed anti join console_ends using (file_id)
    where is_cut_short
)

select run_id, job, ending, detail, source, line_no
from signs
qualify row_number() over (
    partition by run_id, job
    order by list_position(['signal', 'timeout', 'cancelled', 'no_result', 'exit_status'], ending), is_stated, source,
        line_no, detail
) = 1;
