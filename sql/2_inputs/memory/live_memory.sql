-- One row per allocation or free, with the device memory that the process held after it. It needs the INFO log level.
--
-- step_no: Its position among the allocations and frees of the process, from 1.
-- live_bytes: The total size of the blocks that are not yet freed. A block counts only if its allocation is in the log.
create view live_memory as
with every_event as not materialized (from internal.block_events)
select run_id, case_name, job, pid, logged_at, step_no, live_bytes, part, source, line_no
from internal.memory_steps('every_event');
