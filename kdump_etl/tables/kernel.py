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
    "One row per core's slot in a legacy kernel dump, per FIFO file header, or per `DumpHead` line.",
    (
        *_WRITER,
        Column("container", TEXT, "`legacy` or `fifo`."),
        Column("overflowed", BOOL, "The core dropped a record. Null for FIFO, which does not say."),
        OP_TYPE,
        Column("block_dim", INT, "Block dimension of the launch. Null for FIFO, whose files hold many launches."),
        Column("is_stale", BOOL, "The slot still holds the records of an earlier launch; null if that is unknown."),
    ),
)

PRINTS = Table(
    "prints",
    "One row per `printf` or `assert` of a kernel.",
    (
        *_WRITER,
        Column("simt_block", pa.list_(INT), "SIMT block, as x, y, z. `block_idx` is then its x."),
        Column("thread_idx", pa.list_(INT), "SIMT thread, as x, y, z."),
        Column("is_assert", BOOL, "A failed assertion; the kernel trapped afterwards."),
        Column("message", TEXT, "The text, rendered as C would."),
    ),
    parquet=_parquet([], []),
)

TIMESTAMPS = Table(
    "timestamps",
    "One row per `PrintTimeStamp`.",
    (
        *_WRITER,
        DESC_ID,
        Column("name", TEXT, "Name of a reserved id; null for the user's own."),
        Column("cycle", INT, "Reading of the system counter, which is not the core clock."),
        Column("pc", HEX, "Program counter."),
        Column("entry_cycle", INT, "The counter when this launch began on this core; null if not recorded."),
        Column("header_at", INT, "`byte_offset` or `line_no` of its row in `kernel_blocks`, if it has one."),
    ),
    parquet=_parquet(["desc_id", "name", "pc"], ["cycle", "entry_cycle", "header_at"]),
)

TABLES = (KERNEL_BLOCKS, PRINTS, TIMESTAMPS)
