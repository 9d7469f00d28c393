-- One row per allocation or free: the device memory that the process held after it. Needs the INFO log level.
--
-- step_no: Place among the allocations and frees of the process, from 1.
-- live_bytes: Size of the blocks whose allocation is in the log and which are not yet freed.
create view live_memory as
with every_event as not materialized (from internal.block_events)
select run_id, case_name, job, pid, logged_at, step_no, live_bytes, part, source, line_no
from internal.memory_steps('every_event');
