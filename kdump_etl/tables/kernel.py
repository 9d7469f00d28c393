"""What kernels wrote about themselves."""

import pyarrow as pa

from kdump_etl.tables.common import BLOCK_IDX, BYTE_OFFSET, CORE_ID, CORE_TYPE, DESC_ID, LINE_NO, OP_TYPE, PROVENANCE
from kdump_etl.tables.model import BOOL, HEX, INT, TEXT, Column, Table

_WRITER = (*PROVENANCE, BYTE_OFFSET, LINE_NO, CORE_TYPE, CORE_ID, BLOCK_IDX)


def _parquet(repeated: list[str], stepping: list[str]) -> dict[str, object]:
    """A dump has millions of small records. Trying a dictionary on every column would take half the time of a load."""
    return {
        "use_dictionary": [*(column.name for column in PROVENANCE), "core_type", *repeated],
        "column_encoding": dict.fromkeys(
            ["byte_offset", "line_no", "core_id", "block_idx", *stepping], "DELTA_BINARY_PACKED"
        ),
        "write_statistics": ["run_id", "is_assert"],
        "write_batch_size": 1 << 14,
    }


KERNEL_BLOCKS = Table(
    "kernel_blocks",
    "One row per header of a kernel dump. That is one core's slot in a legacy dump, the header of a FIFO file, or a "
    "`DumpHead` line of text.",
    (
        *_WRITER,
        Column("container", TEXT, "The format of the dump: `legacy` or `fifo`."),
        Column(
            "overflowed",
            BOOL,
            "True if the core ran out of space and dropped a record. Null for FIFO files, which do not say.",
        ),
        OP_TYPE,
        Column(
            "block_dim",
            INT,
            "How many blocks the launch had. Null for FIFO files, because one file holds many launches.",
        ),
        Column(
            "is_stale", BOOL, "True if the slot still holds the records of an earlier launch. Null if that is unknown."
        ),
    ),
)

PRINTS = Table(
    "prints",
    "One row per `printf` or `assert` of a kernel.",
    (
        *_WRITER,
        Column("simt_block", pa.list_(INT), "The SIMT block, as x, y, z. `block_idx` holds its x."),
        Column("thread_idx", pa.list_(INT), "SIMT thread, as x, y, z."),
        Column("is_assert", BOOL, "True for a failed assertion. The kernel stopped after it."),
        Column("message", TEXT, "The printed text, formatted as C's `printf` does."),
    ),
    parquet=_parquet([], []),
)

TIMESTAMPS = Table(
    "timestamps",
    "One row per call of `PrintTimeStamp` in a kernel.",
    (
        *_WRITER,
        DESC_ID,
        Column("name", TEXT, "The name of an id that CANN reserves. Null for your own ids."),
        Column("cycle", INT, "The value of the system counter. This counter is not the clock of the core."),
        Column("pc", HEX, "Program counter."),
        Column(
            "entry_cycle",
            INT,
            "The value of the counter when this launch started on this core. Null if it was not recorded.",
        ),
        Column("header_at", INT, "The `byte_offset` or `line_no` of its header in `kernel_blocks`, if it has one."),
    ),
    parquet=_parquet(["desc_id", "name", "pc"], ["cycle", "entry_cycle", "header_at"]),
)

TABLES = (KERNEL_BLOCKS, PRINTS, TIMESTAMPS)
