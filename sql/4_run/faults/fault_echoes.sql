-- One row per case that failed only because of an earlier case's fault. After a fault, the process cannot use its
-- device, so its next cases fail too. kdump calls such a later failure an echo.
--
-- case_name: The case that failed later.
-- fault_id: The first fault.
-- fault_case_name: The case of that fault.
--
-- @stored per run
-- @needs faults
create view fault_echoes as
with own as materialized (
    select run_id, job, case_name, fault_id, first_fault_id, is_first, pid, logged_at, origins from faults
    where not is_stale and is_superseded is not true
),

sections as materialized (from internal.test_sections semi join own using (run_id)),

failed as materialized (
    select run_id, job, case_name, message
    from cases
    semi join own using (run_id)
    where outcome in ('failed', 'error', 'timeout')
),

-- A test that reports a kernel's failure, in its part of a console or in its result.
complaints as (
    select codes.run_id, sections.job, sections.case_name, codes.file_id, max(codes.pid) as pid, max(codes.logged_at)
        as logged_at
    from (from error_codes where internal.result_kind(code) is not null) as codes
    asof join sections on sections.file_id = codes.file_id and sections.first_line <= codes.line_no
    where codes.line_no <= sections.last_line
    group by all
    union all by name
    select run_id, job, case_name, try_cast(regexp_extract(message, 'PID: ?(\d+)', 1) as bigint) as pid
    from failed
    where internal.result_kind(regexp_extract(message, '\b507\d{3}\b')) is not null
),

first_faults as (from own where is_first),

echoes as (
    select run_id, job, case_name, first_fault_id as fault_id from own where not is_first
    union all
    select complaints.run_id, complaints.job, complaints.case_name, fault_id
    from complaints
    join first_faults using (run_id, job, pid)
    where coalesce(first_faults.logged_at <= complaints.logged_at, true)
    union all
    select complaints.run_id, complaints.job, complaints.case_name, fault_id
    from complaints
    join sections using (file_id)
    join first_faults
        on first_faults.run_id = sections.run_id and first_faults.job = sections.job
        and first_faults.case_name = sections.case_name
    where complaints.pid is null or first_faults.pid is null
)

select
    echoes.run_id,
    echoes.case_name,
    echoes.job,
    arg_max(fault_id, (first_faults.logged_at, fault_id)) as fault_id,
    arg_max(first_faults.case_name, (first_faults.logged_at, fault_id)) as fault_case_name
from (from echoes anti join first_faults using (run_id, job, case_name) semi join failed using (run_id, job, case_name))
    as echoes
join first_faults using (fault_id)
group by all;
