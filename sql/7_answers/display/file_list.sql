-- The files of a job and a case, where null means any, with how many of their lines are kept. Most errors come first.
create macro internal.file_list(wanted_job, wanted_case) as table
with logged as (
    select file_id, count(*) as lines_kept, count(*) filter (level = 'ERROR') as errors from log_lines group by all
),
erred as (select file_id, count(distinct line_no) as error_lines from error_lines group by all),
failed as (select run_id, job, source, min(line_no) as first_error_line from failures where is_root group by all)
select
    run_id, source, job, case_name, kind, status, format_bytes(size_bytes) as size,
    coalesce(lines_kept, error_lines) as lines_kept, nullif(errors, 0) as errors, first_error_line
from files
left join logged using (file_id)
left join erred using (file_id)
left join failed using (run_id, job, source)
where job = coalesce(wanted_job, job) and case_name = coalesce(wanted_case, case_name)
order by first_error_line is null, errors desc nulls last, lines_kept is null, source, file_id;
