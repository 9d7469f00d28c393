-- One row per allocated block of device memory, with the time when it was freed. It needs the INFO log level.
--
-- address: Start of the block.
-- size_bytes: The size of the block.
-- is_mapped: True for virtual memory. There, one tensor can cover several neighbouring blocks.
-- allocated_at: When it was allocated, as the log wrote it.
-- freed_at: When it was freed; null if no free was logged.
-- is_live: True if the block is still allocated at the end of the log.
-- ended_at: When it was freed. If no free was logged: when its address was allocated again.
-- free_source: The file that logged the free.
-- free_line_no: The line that logged the free.
create view allocations as
with every_event as (from internal.block_events)
from internal.paired_blocks('every_event');
