-- The files of one name: parts and attempts of a run can each have one. A null job means any. First come those in which
-- the line is kept, and of those the last attempt.
create macro internal.files_named(wanted_job, wanted_source, wanted_line) as table
select
    file_id, job, case_name, source,
    concat_ws(', ', nullif(job, ''), nullif(part, ''), 'attempt ' || coalesce(ci_attempt, 1)) as label
from files
where source = wanted_source and job = coalesce(wanted_job, job)
order by
    file_id not in (
        select file_id from log_lines where source = wanted_source and line_no = wanted_line
        union all
        select file_id from error_lines where source = wanted_source and line_no = wanted_line
    ),
    ci_attempt desc nulls last, job, part;
