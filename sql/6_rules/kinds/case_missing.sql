-- A case of which a run has no trace, although the run before had. A skipped case is not missing.
--
-- @adds to internal.worse
-- @order 80
-- @title Missing
-- @evidence internal.case_evidence
-- @bars Attempts
-- @stored per step
-- @remembers internal.case_runs: case_name = '' or last(history_runs + 2 per case_name)
-- @absent zero
create view internal.case_missing as
-- A run in which nothing was recognised is a failed load, not a hundred missing cases.
with nights as materialized (
    select
        line, step, run_id,
        row_number() over (partition by line order by step) as night,
        count(*) over (partition by line) as last_night
    from internal.case_steps
    where case_name = ''
),
-- Most cases are there every night, and need no closer look.
gappy as (
    select line, case_name
    from internal.case_steps join nights using (line, step, run_id)
    group by line, case_name
    having count(*) <= any_value(last_night) - min(night)
),
seen as (
    select
        line, case_name, night, history_runs, known_returns, run_id, ran, outcome, has_fault, is_implied,
        lead(night) over appearances as next_night,
        night - lag(night) over appearances > 1 as is_return
    from internal.case_steps
    semi join gappy using (line, case_name)
    join nights using (line, step, run_id)
    cross join settings
    where case_name <> ''
    window appearances as (partition by line, case_name order by night)
),
departures as (
    select
        *,
        arg_max(run_id, night) filter (ran) over history as last_run_id,
        count(*) filter (is_return) over history < greatest(known_returns, 1) as is_regular,
        -- pytest reports a module that it cannot import as a test, which goes once that is mended.
        ends_with(case_name, '.py') and coalesce(bool_and(outcome = 'error') over history, false) as is_import_error,
        -- A folder with no outcome may exist only on bad nights.
        count(outcome) over history > 0
        or count(*) filter (not has_fault) over history > 1
        or count(*) over history = night as is_test
    from seen
    window history as (partition by line, case_name order by night range between history_runs preceding and current row)
),
absences as (
    select
        line, case_name, last_run_id, night + 1 as since_night,
        unnest(range(night + 1, least(next_night, night + 1 + history_runs))) as night
    from departures
    where is_regular and is_test and not is_implied and last_run_id is not null and not is_import_error
        and next_night is distinct from night + 1
)
select
    absences.line,
    tonight.step,
    'case_missing' as kind,
    case_name,
    case_name as subject,
    'left no result and no file' as detail,
    last_run_id as baseline_run_id,
    since.run_id as since_run_id
from absences
join nights tonight on tonight.line = absences.line and tonight.night = absences.night
join nights since on since.line = absences.line and since.night = absences.since_night;
