-- One row per case and process, with its peak device memory. It needs the INFO log level. The sizes are null if the log
-- has frees but no allocation.
--
-- peak_bytes: The most device memory held at once.
-- peak_at: When the peak was first reached.
-- live_blocks: How many blocks are still allocated at the end of the log.
-- live_bytes: The total size of those blocks.
-- alloc_count: How many allocations the log has.
-- free_count: How many frees the log has.
-- unpaired_count: How many events have no partner: a free with no allocation, or an allocation at an address that was
--   not freed.
-- is_complete: False if the log may have lost lines. That is so if `unpaired_count` is above 0. It is also so if the
--   log has exactly ten files, because CANN keeps only the last ten by default.
--
-- @stored per run
-- @needs internal.stored_memory_events
create view memory_peaks as
with every_event as not materialized (from internal.block_events)
from internal.process_peaks('every_event');
