-- One row per block of device memory, with the free that ended it. Needs the INFO log level.
--
-- address: Start of the block.
-- size_bytes: Its length.
-- is_mapped: Virtual memory, where a tensor may span adjacent blocks.
-- allocated_at: When it was allocated, as the log wrote it.
-- freed_at: When it was freed; null if no free was logged.
-- is_live: Still held where the log ends.
-- ended_at: When it was freed, or else when its address was allocated again.
-- free_source: File of the free.
-- free_line_no: Line of the free.
create view allocations as
with every_event as (from internal.block_events)
from internal.paired_blocks('every_event');
