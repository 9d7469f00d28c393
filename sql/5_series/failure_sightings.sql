-- One row per job of a run, with no signature, and one for each root failure in it that the gate judges. Faults have
-- `fault_history`, and a test's plain error has `case_history`. Job '' is in every run: it may be only a bad night's
-- logs. `last_logged_at` is null unless CANN's logs alone show the failure. `has_died`: the job stopped before its end.
--
-- @stored per run
create view internal.failure_sightings as
select
    run_id, job, signature,
    unnest(arg_min({kind: kind, case_name: case_name, is_in_test: is_in_test, summary: summary},
        (case_name = '', case_name, source, line_no))),
    count(*) as failure_count,
    count(distinct case_name) as case_count,
    if(bool_and(origin = 'log'), max(logged_at), null) as last_logged_at
from internal.failure_reports
semi join (from failures where is_root) using (failure_id)
where fault_id is null and not (is_provoked or is_stale or is_in_test and kind = 'other')
group by run_id, job, signature
union all by name
select run_id, job, count(unexamined.file_id) > 0 as is_unexamined, count(outcome) > 0 as has_died
from (
    -- A healthy job's console may hold nothing that is recognised.
    select run_id, job, file_id from files where coalesce(kind <> 'run_toml', size_bytes > 0)
    union all
    select run_id, '', null from runs
)
left join (select file_id from internal.unexamined_files where kind is not null) as unexamined using (file_id)
left join (select run_id, job, outcome from internal.job_results where outcome = 'died') using (run_id, job)
group by all;
