-- One row per kind of warning, error or event in a run. See `new_log_messages`.
--
-- @stored per run
create view internal.log_message_kinds as
select
    run_id,
    level,
    module,
    internal.message_pattern(message) as pattern,
    count(*) as line_count,
    count(distinct case_name) as case_count,
    min({logged_at: logged_at, source: source, line_no: line_no, case_name: case_name, message: message}) as example
from log_lines
-- Whether a run has the lower levels depends on how it was loaded. Of the lines near a console's failure, only
-- exceptions and CANN's messages count; pytest's summary repeats them.
where coalesce(
    level not in ('DEBUG', 'INFO'),
    regexp_matches(message, '\w(Error|Exception): |\[FUNC:|\bE[A-Z0-9]\d{4}:') and not contains(message, '.py::')
)
group by all;
