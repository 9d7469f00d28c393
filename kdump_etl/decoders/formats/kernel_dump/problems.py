"""What can be wrong with a kernel's debug output, beside being cut or malformed."""

from kdump_etl.problems import Problem

OVERFLOW = Problem("dump_overflow", "error", "A core ran out of dump space and dropped records. Dump less.")
STALE_SLOT = Problem("stale_slot", "warning", "A slot of a legacy kernel dump holds the records of another launch.")
UNKNOWN_RECORD = Problem("unknown_record", "warning", "A kernel dump has a record of an unknown tag, or zeroed bytes.")
HEADER_MISSING = Problem("header_missing", "warning", "A FIFO file lacks its header, and maybe its first records.")
SECOND_HEADER = Problem("second_header", "warning", "A second process wrote to the same FIFO file. Both were loaded.")
REPLAYED = Problem("ring_replay", "info", "The host saved some bytes of a core's ring twice. The copy was dropped.")
REPLAY_POSSIBLE = Problem(
    "ring_replay_possible", "info", "A FIFO file repeats records, and does not show whether the kernel or the host did."
)
LAP_MISMATCH = Problem("ring_mismatch", "warning", "A lap of a FIFO ring has the wrong size: records lost or repeated.")
UNFINISHED = Problem("unfinished_record", "warning", "A SIMT record was saved before its thread had finished it.")
SHAPE_MISMATCH = Problem("shape_mismatch", "info", "A kernel dumped more or fewer elements than its shape holds.")
SHAPE_DISTRUSTED = Problem("shape_distrusted", "warning", "A shape may belong to a dropped tensor, and was not used.")
BAD_FORMAT = Problem("print_format", "warning", "Part of a printf format could not be filled in, and is left as it is.")
