-- Every record that the lake keeps of a text file, which spans `line_no` to `last_line_no`. A test report has no rows
-- in `log_lines`, and `kdump prune` drops those of old runs, so `error_lines` fills in. Where a line of a report holds
-- the text of several tests, each has a record that names it, and `record_no` orders them.
create view internal.stored_lines as
with logged as not materialized (
    select run_id, job, source, file_id, line_no, logged_at, level, module, message,
        line_no + coalesce(line_count, 1) - 1 as last_line_no, 1 as record_no
    from log_lines
),
pieces as (
    select run_id, job, source, file_id, line_no, test_id, min(logged_at) as logged_at, min(module) as module,
        string_agg(message, e'\n' order by line_pos) as message, line_no as last_line_no
    from error_lines
    anti join (select file_id, unnest(range(line_no, last_line_no + 1)) as line_no from logged) using (file_id, line_no)
    group by all
),
erred as (
    select * exclude (test_id, first_line_no) replace (if(count(*) over line > 1, test_id, module) as module),
        row_number() over (line order by first_line_no, test_id) as record_no
    from (select *, min(line_no) over (partition by run_id, file_id, test_id) as first_line_no from pieces)
    window line as (partition by run_id, file_id, line_no)
)
select *, concat_ws(' ', strftime(logged_at, '%H:%M:%S.%g'), level, module) as header
from (from logged union all by name from erred);
