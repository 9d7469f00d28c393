-- One row per failed case that several files report.
--
-- @stored per run
create view internal.repeated_failures as
select run_id, job, case_name, failed_report_count, passed_report_count
from cases
where is_final and internal.is_failure(outcome) and failed_report_count + passed_report_count > 1;
