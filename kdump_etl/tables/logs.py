"""What CANN logs and consoles say."""

import pyarrow as pa

from kdump_etl.tables.common import (
    BLOCK_IDX,
    BYTE_OFFSET,
    CORE_ID,
    CORE_TYPE,
    DEVICE_ID,
    KERNEL_NAME,
    LINE_NO,
    LOGGED_AT,
    OP_NAME,
    OP_TYPE,
    PID,
    PROVENANCE,
    STREAM_ID,
    TASK_ID,
    TID,
)
from kdump_etl.tables.model import BOOL, BYTES, HEX, INT, TEXT, Column, Table

_LINE = (*PROVENANCE, LINE_NO, LOGGED_AT, PID, TID)
_TASK = (DEVICE_ID, STREAM_ID, TASK_ID)
_ORIGIN = Column("origin", TEXT, "`host`, `firmware` or `console`.")
_WRITER = Column("writer", TEXT, "In a console, the worker or rank whose output this is, by its line prefix.")
_CONTEXT_ID = Column("context_id", INT, "FFTS+ context.")
_THREAD_ID = Column("thread_id", INT, "FFTS+ thread.")
_ADDRESS = Column("address", HEX, "Device address.")
_SIZE = Column("size_bytes", INT, "Length from that address.")
_MESSAGE = Column("message", TEXT, "The text.")
_FUNC_NAME = Column("func_name", TEXT, "The kernel's function, where the kernel name is a graph node's.")
_BLOCK_DIM = Column("block_dim", INT, "Blocks in the launch.")
_PC_START = Column("pc_start", HEX, "Start of the kernel's code, as printed: the high 16 bits may hold flags.")

LOG_LINES = Table(
    "log_lines",
    "One row per log record that was kept: by default warnings, errors and events.",
    (
        *_LINE,
        Column("level", TEXT, "`DEBUG`, `INFO`, `WARNING`, `ERROR`, `EVENT`, ..."),
        Column("module", TEXT, "The component that wrote it."),
        Column("process", TEXT, "Process name."),
        _MESSAGE,
    ),
)

MEMORY_EVENTS = Table(
    "memory_events",
    "One row per allocation, free, mapping, page fault or exhaustion.",
    (
        *_LINE,
        Column("event", TEXT, "`alloc`, `free`, `oom`, ..."),
        _ADDRESS,
        _SIZE,
        Column("other_address", HEX, "The caller's buffer of a zero copy, or the block before a page fault."),
        DEVICE_ID,
        OP_NAME,
        Column("role", TEXT, "`input` or `output`, for a graph tensor."),
        Column("slot", INT, "Position among the operator's tensors of that role."),
        _MESSAGE,
    ),
)

LAUNCHES = Table(
    "launches",
    "One row per launch line. These need the INFO log level.",
    (
        *_LINE,
        *_TASK,
        KERNEL_NAME,
        _FUNC_NAME,
        Column("func_address", HEX, "Device address of the code."),
        Column("args_address", HEX, "Device address of the arguments."),
    ),
)

AIC_ERRORS = Table(
    "aic_errors",
    "One row per core error record, as written: a record printed twice has two. `core_errors` merges them.",
    (
        *_LINE,
        _ORIGIN,
        _WRITER,
        Column("generation", TEXT, "`v1` (310, 310P, 910), `stars` (910B, 910C), `950` or `9201`."),
        Column("chip_id", INT, "Physical chip."),
        Column("die_id", INT, "Die of that chip."),
        *_TASK,
        Column("serial_no", INT, "Counts error reports per device."),
        CORE_TYPE,
        CORE_ID,
        BLOCK_IDX,
        Column("error_code", HEX, "The first error word; from 950 on, the first bit number."),
        Column("error_bits", pa.list_(INT), "Numbers of the error bits that are set."),
        Column("error_names", pa.list_(TEXT), "Their names, in the same order; null for an unknown bit."),
        Column("error_text", TEXT, "The runtime's own description."),
        _PC_START,
        Column("pc_current", HEX, "Program counter when the core stopped; it has run past the fault."),
        Column("reported_pc", HEX, "The faulting instruction, where firmware or runtime states it."),
        Column("para_base", HEX, "Device address of the arguments."),
        *(
            Column(f"{unit}_error_info", HEX, f"Error register of the {unit.upper()} unit.")
            for unit in ("vec", "mte", "ifu", "ccu", "cube", "biu", "sc", "l1")
        ),
        Column("su_error_info", pa.list_(HEX), "Error registers of the scalar unit."),
        Column("fixp_error0", HEX, "First error register of the FIXP unit."),
        Column("fixp_error1", HEX, "Second error register of the FIXP unit."),
        Column("sub_error_type", INT, "0 or 1: cube trap; 2 or 3: vector trap; 4: none."),
        Column("is_complete", BOOL, "False for a cut or garbled record; its unsound fields are null."),
        _MESSAGE,
    ),
)

TASK_FAILURES = Table(
    "task_failures",
    "One row per line that says a kernel failed, as written: later waits repeat it.",
    (
        *_LINE,
        _ORIGIN,
        _WRITER,
        Column("task_type", TEXT, "`aicore`, `fftsplus` or `fusion`."),
        *_TASK,
        Column("report_stream_id", INT, "Stream that was being waited on."),
        Column("flip_num", INT, "How often the 16-bit task id has wrapped."),
        _CONTEXT_ID,
        _THREAD_ID,
        KERNEL_NAME,
        _FUNC_NAME,
        Column("kernel_hash", HEX, "Identifies the binary."),
        _PC_START,
        _BLOCK_DIM,
        _MESSAGE,
    ),
)

ERROR_CODES = Table(
    "error_codes",
    "One row per API result or message id seen.",
    (
        *_LINE,
        _WRITER,
        Column("kind", TEXT, "`api` (507015), `message_id` (EZ9999) or `task` (0x26)."),
        Column("code", TEXT, "The code."),
        Column("meaning", TEXT, "In words; null for an unknown code."),
    ),
)

OPERATORS = Table(
    "operators",
    "One row per AIC_INFO block, compile record, kernel JSON or dump header.",
    (
        *_LINE,
        BYTE_OFFSET,
        Column("record", TEXT, "`aic_info`, `compile`, `kernel_json`, `dump_header`, ..."),
        *_TASK,
        _CONTEXT_ID,
        _THREAD_ID,
        OP_TYPE,
        OP_NAME,
        KERNEL_NAME,
        _BLOCK_DIM,
        Column("tiling_key", HEX, "Selects the kernel's variant."),
        Column("tiling_data", BYTES, "Tiling data as logged."),
        Column("attributes", TEXT, "The operator's attributes, as JSON."),
    ),
)

OPERATOR_ARGS = Table(
    "operator_args",
    "One row per tensor or argument word of an operator.",
    (
        *_LINE,
        *_TASK,
        OP_TYPE,
        OP_NAME,
        Column("role", TEXT, "`input`, `output`, `workspace`, `tiling`, `arg_before` or `arg_after`."),
        Column("slot", INT, "Position within that role."),
        Column("dtype", TEXT, "Lower-case type name."),
        Column("shape", pa.list_(INT), "Shape."),
        Column("format", TEXT, "Layout."),
        _ADDRESS,
        _SIZE,
        Column("value", HEX, "The argument word."),
    ),
)

TABLES = (LOG_LINES, MEMORY_EVENTS, LAUNCHES, AIC_ERRORS, TASK_FAILURES, ERROR_CODES, OPERATORS, OPERATOR_ARGS)
