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
#: Where a message stands, and who wrote it. A console names pid and time once for a block; all its rows carry them.
_MESSAGE_PLACE = (
    *_LINE,
    Column("line_pos", INT, "Orders the rows of one line: a console can hold many records on a line."),
    Column("origin", TEXT, "`host`, `firmware`, `console`, or `dump` for the log text inside an exception dump."),
    Column("writer", TEXT, "In a console, the worker or rank whose output this is, by its line prefix; '' for none."),
)
_TASK = (DEVICE_ID, STREAM_ID, TASK_ID)
_CONTEXT_ID = Column("context_id", INT, "FFTS+ context; null where the log says none.")
_THREAD_ID = Column("thread_id", INT, "FFTS+ thread; null where the log says none.")
_ADDRESS = Column("address", HEX, "Device address.")
_SIZE = Column("size_bytes", INT, "Length from that address.")
_MESSAGE = Column("message", TEXT, "The text.")
_FUNC_NAME = Column("func_name", TEXT, "The kernel's function, where the kernel name is a graph node's.")
_BLOCK_DIM = Column("block_dim", INT, "Blocks in the launch.")
_TILING_KEY = Column("tiling_key", HEX, "Selects the kernel's variant.")
_PC_START = Column("pc_start", HEX, "Start of the kernel's code, as printed: the high 16 bits may hold flags.")
_IS_COMPLETE = Column("is_complete", BOOL, "False for a cut or garbled record; its unsound fields are null.")
_REPEATS = Column("repeat_count", INT, "How many more such lines Ray says it left out; null without that note.")
_OPERATOR_NO = Column("operator_no", INT, "With `file_id`, joins `operator_args` to `operators`.")

LOG_LINES = Table(
    "log_lines",
    "One row per log record that was kept: by default warnings, errors and events; of a console, the lines around"
    " each failure, and its end.",
    (
        *_LINE,
        Column("level", TEXT, "`DEBUG`, `INFO`, `WARNING`, `ERROR`, `EVENT`, ...; null for a line with no header."),
        Column("module", TEXT, "The component that wrote it."),
        Column("process", TEXT, "Process name."),
        Column("message", TEXT, "All that follows the header, with the lines that continue it."),
        Column("line_count", INT, "Lines of the file that the record spans."),
    ),
    parquet={"use_dictionary": [*(column.name for column in PROVENANCE), "pid", "tid", "level", "module", "process"]},
)

ERROR_LINES = Table(
    "error_lines",
    "One row per line that `failures` is drawn from: a log's errors, less register dumps, and the lines that were kept"
    " of a console or a test report, without colours, escapes and wrapping. `kdump prune` never drops them.",
    (
        *_MESSAGE_PLACE,
        Column("module", TEXT, "The component that wrote it; null for a line without CANN's header."),
        Column("test_id", TEXT, "In a test report, the test whose text this is."),
        _MESSAGE,
    ),
    parquet={"use_dictionary": [*(column.name for column in PROVENANCE), "pid", "tid", "origin", "writer", "module"]},
)

MEMORY_EVENTS = Table(
    "memory_events",
    "One row per allocation, free, mapping, page fault or exhaustion. The pid of a page fault is the host process"
    " that the message names, or null.",
    (
        *_LINE,
        Column(
            "event",
            TEXT,
            "Device memory: `alloc`, `free`, `alloc_failed` (null pointer). Virtual memory: `reserve` and `release`"
            " addresses, `map` and `unmap` memory behind them. Graphs: `graph_memory` (a model's block),"
            " `graph_tensor` (a node's tensor address), `graph_plan` (a node output's true size), `zero_copy` and"
            " `refresh` (`other_address` replaces `address`). Page faults: `page_fault`, `page_fault_past_block`,"
            " `page_fault_wrong_device`. Exhaustion: `oom` (the job ran out of device memory), `oom_retry` (an attempt"
            " that may be repeated), `host_oom`, `device_os_oom`.",
        ),
        _ADDRESS,
        Column("size_bytes", INT, "Length from that address; for `oom`, the request; past a block, that block's."),
        Column("other_address", HEX, "The address that replaces `address`, or the block before a page fault."),
        DEVICE_ID,
        Column("owner_device_id", INT, "For `page_fault_wrong_device`, the device that owns the address."),
        Column("memory_type", TEXT, "An allocation's flags, in decimal; `F`, `W` or `V` for graph memory."),
        Column("module_id", INT, "The component that asked for an allocation."),
        OP_NAME,
        Column("role", TEXT, "`input` or `output`, for a graph tensor."),
        Column("slot", INT, "Position among the operator's tensors of that role."),
        Column("message", TEXT, "The text; null for allocations, frees and mappings."),
    ),
)

LAUNCHES = Table(
    "launches",
    "One row per launch line. These need the INFO log level. Addresses and names stand on separate lines.",
    (
        *_LINE,
        *_TASK,
        KERNEL_NAME,
        _FUNC_NAME,
        Column("func_address", HEX, "Device address of the code."),
        Column("args_address", HEX, "Device address of the arguments."),
        Column("args_size_bytes", INT, "Length of the arguments."),
    ),
)

AIC_ERRORS = Table(
    "aic_errors",
    "One row per core error record, as written: a record printed twice has two. `core_errors` merges them. Only"
    " firmware and 9201 records name their stream and task, and only 910B firmware its host process.",
    (
        *_MESSAGE_PLACE,
        Column("generation", TEXT, "`v1` (310, 310P, 910), `stars` (910B, 910C), `950` or `9201`."),
        Column("chip_id", INT, "Physical chip; for `v1`, the device that the record names."),
        Column("die_id", INT, "Die of that chip."),
        *_TASK,
        Column("serial_no", INT, "Counts error reports per device."),
        Column("core_type", TEXT, "`aic` (cube) or `aiv` (vector); null in `v1` firmware, which does not say."),
        CORE_ID,
        BLOCK_IDX,
        Column("error_code", HEX, "The first error word; from 950 on, the first bit number."),
        Column(
            "error_bits",
            pa.list_(INT),
            "Numbers of the error bits that are set. A `stars` record that lacks its extend line (`sub_error_type` is"
            " null, outside firmware) shows only those below 64.",
        ),
        Column("error_names", pa.list_(TEXT), "Their names, in the same order; null for an unknown bit."),
        Column("error_text", TEXT, "The runtime's own description."),
        _PC_START,
        Column("pc_current", HEX, "Program counter when the core stopped; it has run past the fault."),
        Column("reported_pc", HEX, "The faulting instruction, where firmware states it."),
        Column("para_base", HEX, "Device address of the arguments."),
        *(
            Column(f"{unit}_error_info", HEX, f"Error register of the {unit.upper()} unit.")
            for unit in ("vec", "mte", "ifu", "ccu", "cube", "biu", "sc", "l1")
        ),
        Column("su_error_info", pa.list_(HEX), "Error registers of the scalar unit."),
        Column("fixp_error0", HEX, "First error register of the FIXP unit."),
        Column("fixp_error1", HEX, "Second error register of the FIXP unit."),
        Column("error_mask", HEX, "The core's `aic error mask` register."),
        Column("sub_error_type", INT, "0 or 1: cube trap; 2 or 3: vector trap; 4: none."),
        Column("second_stream_id", INT, "9201: stream of a second task on the core."),
        Column("second_task_id", INT, "9201: that task; to blame if it ran concurrently and a bit is in 256-319."),
        Column("second_pc_start", HEX, "9201: start of that task's code."),
        Column("is_concurrent", BOOL, "9201: whether both tasks ran at once."),
        _REPEATS,
        _IS_COMPLETE,
        _MESSAGE,
    ),
)

TASK_FAILURES = Table(
    "task_failures",
    "One row per line that says an AI Core kernel or an FFTS+ task failed, as written: later waits repeat it. AI CPU"
    " failures are in `fault_clues`.",
    (
        *_MESSAGE_PLACE,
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
        Column("error_text", TEXT, "The kind of error, as an FFTS+ line words it."),
        _REPEATS,
        _IS_COMPLETE,
        _MESSAGE,
    ),
)

FAULT_CLUES = Table(
    "fault_clues",
    "One row per other line that bears on a fault. `launch_args`, `bad_address`, `dump_file`, `kernel_file`,"
    " `super_kernel`, `error_pc`, `error_symbol` and `assert` carry the task that last failed on their thread.",
    (
        *_MESSAGE_PLACE,
        Column(
            "clue",
            TEXT,
            "`kernel_result` (a kernel's return `code`; comes before its failure line), `task_exception` (a task"
            " failed; may have `code`), `model_failure` (the enclosing model's ids, not the kernel's), `aicpu_failure`,"
            " `firmware_task` (firmware names a failed task, and perhaps its pid), `black_box` (an entry of"
            " `history.log`; `text` is its folder), `process_device` (PyTorch names pid and device), `launch_args`"
            " (`tiling_key`, `block_dim`, and the arguments' `size_bytes`), `dump_begin`, `super_kernel` (`kernel_name`"
            " is the culprit inside a fused kernel), `dump_file` and `kernel_file` (`text` is the path), `bad_address`,"
            " `error_pc` (`address`, `pc_start`, `pc_offset`), `error_symbol` (`text`, `pc_offset` in it), `dha_status`"
            " (`code`), `ras_fault` (`text`), `memset` (`op_name` is what follows `AtomicLaunchKernelWithFlag_`),"
            " `assert` (a kernel assert in a CANN log; `text`; it is also in `prints`),"
            " `failing_op` and `task_op` (a failed or any task's `op_name`), `not_tvm` (`op_name` gets no AIC_INFO).",
        ),
        *_TASK,
        _CONTEXT_ID,
        _THREAD_ID,
        OP_TYPE,
        OP_NAME,
        KERNEL_NAME,
        CORE_TYPE,
        CORE_ID,
        Column("code", HEX, "Return code or status word."),
        _ADDRESS,
        _SIZE,
        _PC_START,
        Column("pc_offset", HEX, "Offset of the faulting instruction, as the runtime states it."),
        _TILING_KEY,
        _BLOCK_DIM,
        Column("text", TEXT, "The path, symbol or description that the clue gives."),
        _MESSAGE,
    ),
)

ERROR_CODES = Table(
    "error_codes",
    "One row per API result, message id or task return code seen.",
    (
        *_MESSAGE_PLACE,
        Column("kind", TEXT, "`api` (507015), `message_id` (EZ9999) or `task` (0x26)."),
        Column("code", TEXT, "The code."),
        Column("meaning", TEXT, "In words; null for an unknown code."),
    ),
)

OPERATORS = Table(
    "operators",
    "One row per AIC_INFO block, compile record, kernel JSON or dump header, as written: the run and debug logs each"
    " hold a copy of a block.",
    (
        *_LINE,
        BYTE_OFFSET,
        Column(
            "record",
            TEXT,
            "`aic_info`, `compile` (parameters), `implementation` (a kernel's Python module), `kernel_json` or"
            " `dump_header`.",
        ),
        _OPERATOR_NO,
        *_TASK,
        _CONTEXT_ID,
        _THREAD_ID,
        OP_TYPE,
        OP_NAME,
        Column("kernel_name", TEXT, "Function or binary; it lacks the tiling key, and may lack `__kernel0`."),
        _BLOCK_DIM,
        _TILING_KEY,
        Column("tiling_data", BYTES, "Tiling data as logged."),
        Column(
            "is_tiling_cut", BOOL, "True if the log's line limit cut `tiling_data`; the argument words hold it all."
        ),
        Column("attributes", TEXT, "The operator's attributes, as a JSON object of name and value."),
        Column("raw_attributes", BYTES, "The attributes of an AIC_INFO block, in their serialised form."),
        Column("module", TEXT, "Python module that implements the kernel."),
        Column("function", TEXT, "The function in that module."),
        Column("binary_magic", TEXT, "Kind of binary, such as `RT_DEV_BINARY_MAGIC_ELF_AIVEC`."),
        Column("binary_file", TEXT, "File name of the binary, from the kernel's JSON."),
        Column("op_file_path", TEXT, "Folder of the kernel's files on the machine that ran it."),
        Column("node_info", TEXT, "What an AIC_INFO block's `kernel_info` says of the node, less the tiling key."),
        Column("compile_info", TEXT, "The kernel JSON's `compileInfo`, as JSON; null if it has none."),
        Column("needs_memset", BOOL, "Whether the kernel JSON asks for an argument to be initialised before launch."),
    ),
)

OPERATOR_ARGS = Table(
    "operator_args",
    "One row per tensor or argument word of an operator, as written: up to three writers print the same words. Rows"
    " outside an AIC_INFO block have no `operator_no`, and carry the task that their thread last reported as failed.",
    (
        *_LINE,
        Column(
            "record",
            TEXT,
            "That of its row in `operators`; else `args` (words after a failure line) or `dump` (a tensor that the"
            " exception dump read).",
        ),
        _OPERATOR_NO,
        *_TASK,
        _CONTEXT_ID,
        _THREAD_ID,
        OP_TYPE,
        OP_NAME,
        Column(
            "role",
            TEXT,
            "`input`, `output`, `workspace`, `tiling`, `buffer` (any other tensor), `arg_before` or `arg_after`.",
        ),
        Column("slot", INT, "Position within that role."),
        Column("arg_index", INT, "The argument word that points to the tensor."),
        Column("dtype", TEXT, "Lower-case type name."),
        Column("shape", pa.list_(INT), "Shape; a negative size is dynamic."),
        Column("format", TEXT, "Layout."),
        Column("address", HEX, "Its address; 0 for an unused slot. AIC_INFO can show a host address."),
        Column("size_bytes", INT, "Its length, where the log states it."),
        Column("value", HEX, "The argument word."),
        Column("description", TEXT, "All that a compile record says of the tensor, as JSON."),
    ),
)

TABLES = (
    LOG_LINES,
    ERROR_LINES,
    MEMORY_EVENTS,
    LAUNCHES,
    AIC_ERRORS,
    TASK_FAILURES,
    FAULT_CLUES,
    ERROR_CODES,
    OPERATORS,
    OPERATOR_ARGS,
)
