-- One row per case folder of a run.
--
-- @stored per run
create view internal.case_folders as
select distinct run_id, series, job, case_name from files join runs using (run_id) where case_name <> '';
