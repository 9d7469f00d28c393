-- One row per process that a test's output names, with that test. Where one process ran several tests, it is the first
-- of them to report a kernel's failure; if none did, the process has no row.
create view internal.tests_by_pid as
with sections as materialized (
    select *, count(distinct case_name) over (partition by file_id) = 1 as has_own_file
    from internal.test_sections
    semi join internal.failed_launches using (run_id, job)
),

lines as (
    select run_id, job, file_id, line_no, test_id, pid, message as text from internal.stored_error_lines
    where origin <> 'host'
    union all by name
    select run_id, job, file_id, line_no, pid, code as text from error_codes
),

texts as (
    select lines.*, coalesce(
        names.case_name,
        lines.test_id,
        if(line_no <= last_line or has_own_file, sections.case_name, null)
    ) as case_name
    from (from lines semi join internal.failed_launches using (run_id, job)) as lines
    asof left join sections on sections.file_id = lines.file_id and sections.first_line <= lines.line_no
    left join internal.renamed_tests as names
        on names.run_id = lines.run_id and names.job = lines.job and names.test_id = lines.test_id
    union all by name
    select run_id, job, file_id, line_no, case_name, message as text from cases where internal.is_failure(outcome)
),

mentions as (
    select
        run_id, job, file_id, line_no, case_name,
        coalesce(pid, try_cast(regexp_extract(text, '\bPID: ?(\d+)', 1) as bigint)) as pid,
        bool_or(internal.result_kind(regexp_extract(text, '\b507\d{3}\b')) is not null)
            over (partition by run_id, job, case_name) as is_kernel_failure
    from texts
    where case_name <> ''
)

select
    run_id, job, shard, node, ci_attempt, pid,
    arg_min(case_name, (not is_kernel_failure, line_no, case_name)) as case_name
from mentions
join internal.file_scopes using (run_id, job, file_id)
where pid is not null
group by run_id, job, shard, node, ci_attempt, pid
having bool_or(is_kernel_failure) or count(distinct case_name) = 1 and bool_or(
    (run_id, job, case_name) in (select (run_id, job, case_name) from cases where internal.is_failure(outcome))
    or file_id in (select file_id from sections where has_own_file)
);
