-- One row per case and process that logged an allocation or a free. Needs the INFO log level.
-- Sizes are null where only frees were logged.
--
-- peak_bytes: The most device memory held at once.
-- peak_at: When that was first reached.
-- live_blocks: Blocks still held where the log ends.
-- live_bytes: Their size.
-- alloc_count: Allocations logged.
-- free_count: Frees logged.
-- unpaired_count: Frees with no allocation, and allocations at an address that was still live.
-- is_complete: False if there are any of those, or the log fills exactly the ten files that CANN keeps by default.
--
-- @stored per run
-- @needs internal.stored_memory_events
create view memory_peaks as
with every_event as not materialized (from internal.block_events)
from internal.process_peaks('every_event');
