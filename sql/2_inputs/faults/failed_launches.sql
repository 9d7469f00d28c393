-- One row per failed launch, whether it left lines or only an exception dump.
--
-- @stored per run
-- @needs internal.core_records
-- @needs internal.stored_task_failures
-- @needs internal.stored_operators
create view internal.failed_launches as
with in_logs as materialized (from internal.logged_launches)
from in_logs union all by name from internal.lone_dumps('in_logs');
