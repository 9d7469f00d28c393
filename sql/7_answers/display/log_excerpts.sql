-- For each `run_id`, `job`, `source` and `line_no` in the table named `wanted`, the stored lines that lie at most
-- `reach` lines from it, if that line itself is stored. A null job means any. There is a row for each file that fits.
create macro internal.log_excerpts(wanted, reach) as table
with near as materialized (
    select place_no, run_id, job as wanted_job, source, line_no as marked,
        unnest(range(line_no - reach, line_no + reach + 1)) as line_no
    from query_table(wanted)
),
logged as materialized (
    select file_id, run_id, job, part, source, line_no, logged_at, level, module, message
    from log_lines semi join near using (run_id, source, line_no)
),
-- A test report has no rows in `log_lines`, and `kdump prune` drops those of old runs.
pieces as (
    select file_id, run_id, job, part, source, line_no, test_id, min(logged_at) as logged_at, min(module) as module,
        string_agg(message, e'\n' order by line_pos) as message
    from error_lines semi join near using (run_id, source, line_no) anti join logged using (file_id, line_no)
    group by all
),
-- On one line of a report, one test can end and the next begin, so each is named. A line with more tests is no excerpt.
erred as (
    select * exclude (test_id) replace (if(count(*) over line > 1, test_id, module) as module)
    from (select *, min(line_no) over (partition by file_id, test_id) as first_line_no from pieces)
    window line as (partition by file_id, line_no)
    qualify count(*) over line <= 2
)
select
    place_no, job, part,
    list(
        {line_no: line_no, time: strftime(logged_at, '%H:%M:%S.%g'), level: level, module: module, text: message}
        order by line_no, first_line_no, module
    ) as lines
from (from logged union all by name from erred) join near using (run_id, source, line_no)
where job = coalesce(wanted_job, job)
group by place_no, file_id, job, part
having bool_or(line_no = marked)
order by place_no, job, part, file_id;
