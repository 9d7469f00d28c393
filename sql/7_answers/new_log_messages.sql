-- One row per warning, error or event that its series had never logged before. Messages that differ only in numbers,
-- addresses and ids count as the same. The first run of a series has no rows, because there is nothing to compare it
-- with.
--
-- series: The run's series.
-- level: The level; null for a console's line that has no header.
-- module: The component that wrote it.
-- pattern: The first line of the message, with `#` in place of numbers, addresses and ids.
-- message: The first such message, as written. `case_name`, `source` and `line_no` point to it.
-- line_count: How often the run logged it.
-- case_count: In how many cases.
-- later_runs: How many later runs logged it too.
--
-- @stored whole
-- @remembers internal.log_message_kinds: true
create view new_log_messages as
-- A run whose log lines were pruned can no longer say what was known.
with witnesses as (
    select run_id, min(run_no) filter (not list_contains(pruned, 'log_lines')) over (partition by ordered.series)
        as first_no
    from internal.run_order as ordered
    join runs using (run_id)
)

select
    run_id,
    example.case_name,
    series,
    level,
    module,
    pattern,
    example.message,
    line_count,
    case_count,
    count(*) over kind - 1 as later_runs,
    example.source,
    example.line_no
from internal.log_message_kinds
join internal.run_order using (run_id)
join witnesses using (run_id)
window kind as (partition by series, level, module, pattern)
qualify run_no = min(run_no) over kind and run_no > first_no;
