-- One row per run with a console that names only the tests that failed, as `pytest -q` does.
--
-- @stored per run
create view internal.terse_runs as
select distinct run_id from internal.stored_problems where code = 'unnamed_tests';
