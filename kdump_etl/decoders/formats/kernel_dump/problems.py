"""What can be wrong with a kernel's debug output, beside being cut or malformed."""

from kdump_etl.problems import Problem

OVERFLOW = Problem(
    "dump_overflow", "error", "A core ran out of dump space and dropped records. Make the kernel print or dump less."
)
STALE_SLOT = Problem(
    "stale_slot", "warning", "A core's slot in a legacy kernel dump still holds the records of an earlier launch."
)
UNKNOWN_RECORD = Problem(
    "unknown_record",
    "warning",
    "A kernel dump has a record of an unknown type, or zeros where a record should be. Those bytes were skipped.",
)
HEADER_MISSING = Problem(
    "header_missing", "warning", "A FIFO file has no header. Its first records may be missing too."
)
SECOND_HEADER = Problem(
    "second_header", "warning", "A second process wrote to the same FIFO file. The records of both were loaded."
)
REPLAYED = Problem(
    "ring_replay",
    "info",
    "The host saved a part of a core's ring buffer twice. The second copy was dropped, so nothing is lost.",
)
REPLAY_POSSIBLE = Problem(
    "ring_replay_possible",
    "info",
    "A FIFO file repeats records. It does not show whether the kernel wrote them twice or the host saved them twice.",
)
LAP_MISMATCH = Problem(
    "ring_mismatch",
    "warning",
    "One pass through a core's ring buffer has the wrong size in a FIFO file. Records may be lost or repeated.",
)
UNFINISHED = Problem("unfinished_record", "warning", "A SIMT record was saved before its thread had finished it.")
SHAPE_MISMATCH = Problem("shape_mismatch", "info", "A kernel dumped more or fewer elements than its shape holds.")
SHAPE_DISTRUSTED = Problem(
    "shape_distrusted",
    "warning",
    "A shape record was not used, because it may belong to a tensor that the core dropped.",
)
BAD_FORMAT = Problem(
    "print_format", "warning", "A part of a printf format could not be filled in. It is shown as written."
)
