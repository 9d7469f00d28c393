-- One row per attempt to run a case. A case that no file reports has no row. If several files report the same case, the
-- one with the most detail is used. If they have equal detail, the one that shows a failure is used. But a file with
-- `retry`, `rerun` or `attempt N` in its path adds more attempts.
--
-- case_name: The name of the test's folder, if its job has such a folder in any run. Otherwise the full test id.
-- ci_attempt: Which attempt of the CI job this is from. The first rerun is 2, and its rows have later `attempt`
--   numbers.
-- failed_report_count: How many files say that the case ended with a failure. Files of a retry are counted apart.
-- passed_report_count: How many say that it passed. If both counts are above 0, the job ran the case more than once.
-- is_final: True for the case's last attempt in this run. That attempt decides its outcome.
--
-- @stored per run
-- @needs internal.stored_cases
create view cases as
with named as (
    select
        stored.* replace (internal.case_of(stored.case_name, stored.test_id, names.case_name) as case_name),
        coalesce(ci_attempt, 1) as ci_attempt,
        regexp_extract(lower(stored.source), '(?:^|[^a-z])(retry|rerun|attempt)[-_ ]?(\d{0,3})(?:[^a-z]|$)',
            ['word', 'number']) as label
    from internal.stored_cases as stored
    left join (select file_id, ci_attempt from files) using (file_id)
    left join internal.renamed_tests as names using (run_id, job, test_id)
),

accounts as (
    select
        * exclude (label),
        case
            when label.word = '' or contains(lower(test_id), label.word) then 0
            when label.word = 'attempt' then coalesce(try_cast(label.number as int), 1) - 1
            else coalesce(try_cast(label.number as int), 1)
        end as retry_no,
        count(*) over account as attempts,
        last(outcome) over account as last_outcome,
        last(coalesce(is_cut_short, false)) over account as ends_cut_short,
        row_number() over account as place
    from named
    window account as (
        partition by run_id, job, case_name, file_id, writer, test_id order by attempt, line_no
        rows between unbounded preceding and unbounded following
    )
),

chosen as (
    select
        * replace (
            -- What the chosen account lacks, another account of the same attempt may have.
            coalesce(duration_s, max(duration_s) over same_attempt) as duration_s,
            coalesce(message, max(message) over same_attempt) as message
        ),
        count(*) filter (place = attempts and internal.is_failure(outcome)) over same_try as failed_report_count,
        count(*) filter (place = attempts and outcome = 'passed') over same_try as passed_report_count
    from accounts
    window
        same_try as (partition by run_id, job, case_name, ci_attempt, retry_no),
        same_attempt as (partition by run_id, job, case_name, ci_attempt, retry_no, attempts - place, outcome)
    qualify dense_rank() over (
        same_try
        order by
            ends_cut_short,
            attempts desc,
            list_position(['timeout', 'error', 'failed', 'passed', 'skipped'], last_outcome),
            list_position(['junit', 'console', 'json', 'csv'], origin),
            source, file_id, writer, test_id
    ) = 1
),

-- A console that holds the retry's session as well has already told of the pass.
distinct_attempts as (
    from chosen
    qualify retry_no = 0 or last_outcome <> 'passed'
        or not bool_or(retry_no = 0 and attempts > 1 and last_outcome = 'passed')
            over (partition by run_id, job, case_name, ci_attempt)
)

select
    * exclude (retry_no, attempts, last_outcome, ends_cut_short, place, failed_report_count, passed_report_count)
        replace (row_number() over in_order as attempt),
    lead(false, 1, true) over in_order as is_final,
    failed_report_count,
    passed_report_count
from distinct_attempts
window in_order as (partition by run_id, job, case_name order by ci_attempt, retry_no, place);
