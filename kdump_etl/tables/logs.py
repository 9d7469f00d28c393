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
    Column(
        "line_pos", INT, "The order of the rows that come from the same line. One console line can hold many records."
    ),
    Column(
        "origin",
        TEXT,
        "Where it was read: `host` log, `firmware` log, `console`, or `dump` (log text inside an exception dump).",
    ),
    Column(
        "writer",
        TEXT,
        "In a console: the worker or rank that printed it, from the start of the line. '' if there is none.",
    ),
)
_TASK = (DEVICE_ID, STREAM_ID, TASK_ID)
_CONTEXT_ID = Column("context_id", INT, "The FFTS+ context. Null if the log names none.")
_THREAD_ID = Column("thread_id", INT, "The FFTS+ thread. Null if the log names none.")
_ADDRESS = Column("address", HEX, "Device address.")
_SIZE = Column("size_bytes", INT, "The size of the memory at that address.")
_MESSAGE = Column("message", TEXT, "The text.")
_FUNC_NAME = Column("func_name", TEXT, "The kernel's function, if `kernel_name` is the name of a graph node.")
_BLOCK_DIM = Column("block_dim", INT, "How many blocks the launch had.")
_TILING_KEY = Column("tiling_key", HEX, "The number that selects the kernel's variant.")
_PC_START = Column(
    "pc_start", HEX, "The address where the kernel's code starts, as printed. The high 16 bits may hold flags."
)
_IS_COMPLETE = Column(
    "is_complete", BOOL, "False if the record is cut or damaged. The fields that could not be read are then null."
)
_REPEATS = Column("repeat_count", INT, "How many more lines like this one Ray left out. Null if Ray does not say so.")
_OPERATOR_NO = Column("operator_no", INT, "With `file_id`, joins `operator_args` to `operators`.")


def _long_table(name: str, doc: str, columns: tuple[Column, ...]) -> Table:
    """A table that can have a row for every line. These options write it a third faster."""
    rising = ("line_no", "logged_at")
    names = [column.name for column in columns if column.name != "message"]
    parquet = {
        "column_encoding": dict.fromkeys(rising, "DELTA_BINARY_PACKED"),
        "use_dictionary": [name for name in names if name not in rising],
        "write_statistics": names,
        "write_batch_size": 8192,
    }
    return Table(name, doc, columns, parquet=parquet)


LOG_LINES = _long_table(
    "log_lines",
    "One row per log record that was kept. From a CANN log, kdump keeps warnings, errors and events by default. From "
    "a console, it keeps the lines around each failure, and the last lines.",
    (
        *_LINE,
        Column(
            "level", TEXT, "Such as `DEBUG`, `INFO`, `WARNING`, `ERROR` or `EVENT`. Null for a line with no header."
        ),
        Column("module", TEXT, "The component that wrote it."),
        Column("process", TEXT, "Process name."),
        Column("message", TEXT, "The text after the header. It includes the next lines if they continue the record."),
        Column("line_count", INT, "How many lines of the file the record takes."),
    ),
)

ERROR_LINES = _long_table(
    "error_lines",
    "One row per line in which kdump looks for failures. From a CANN log, these are the errors, without register "
    "dumps. From a console or a test report, these are the kept lines, with colours and escapes removed and wrapped "
    "lines joined. `kdump prune` keeps them.",
    (
        *_MESSAGE_PLACE,
        Column("module", TEXT, "The component that wrote it; null for a line without CANN's header."),
        Column("test_id", TEXT, "In a test report: the test that this text belongs to."),
        _MESSAGE,
    ),
)

MEMORY_EVENTS = _long_table(
    "memory_events",
    "One row per memory event, such as an allocation, a free, a page fault or running out of memory. For a page "
    "fault, `pid` is the host process that the message names, or null.",
    (
        *_LINE,
        Column(
            "event",
            TEXT,
            "What happened. Device memory: `alloc`, `free`, `alloc_failed` (it gave a null pointer). Virtual memory: "
            "`reserve` and `release` (of addresses), `map` and `unmap` (of the memory behind them). Graphs: "
            "`graph_memory` (a model's block), `graph_tensor` (the address of a node's tensor), `graph_plan` (the "
            "true size of a node's output), `zero_copy` and `refresh` (`other_address` replaces `address`). Page "
            "faults: `page_fault`, `page_fault_past_block`, `page_fault_wrong_device`. Out of memory: `oom` (on the "
            "device), `oom_retry` (one attempt failed, and may be repeated), `host_oom`, `device_os_oom`.",
        ),
        _ADDRESS,
        Column(
            "size_bytes",
            INT,
            "The size of the memory at `address`. For `oom`: the size that was asked for. For "
            "`page_fault_past_block`: the size of that block.",
        ),
        Column(
            "other_address",
            HEX,
            "The address that replaces `address`. For a page fault: the address of the block before it.",
        ),
        DEVICE_ID,
        Column("owner_device_id", INT, "For `page_fault_wrong_device`, the device that owns the address."),
        Column("memory_type", TEXT, "For an allocation: its flags, in decimal. For graph memory: `F`, `W` or `V`."),
        Column("module_id", INT, "The component that asked for an allocation."),
        OP_NAME,
        Column("role", TEXT, "`input` or `output`, for a graph tensor."),
        Column("slot", INT, "Which input or output of the operator it is."),
        Column("message", TEXT, "The text; null for allocations, frees and mappings."),
    ),
)

LAUNCHES = _long_table(
    "launches",
    "One row per log line about a kernel launch. It needs the INFO log level. Addresses and names are on separate "
    "lines.",
    (
        *_LINE,
        *_TASK,
        KERNEL_NAME,
        _FUNC_NAME,
        Column("func_address", HEX, "Device address of the code."),
        Column("args_address", HEX, "Device address of the arguments."),
        Column("args_size_bytes", INT, "The size of the arguments."),
    ),
)

AIC_ERRORS = _long_table(
    "aic_errors",
    "One row per error record of an AI Core, as the log wrote it. A record that was printed twice has two rows; the "
    "view `core_errors` merges them. Only firmware and 9201 records name their stream and task. Only 910B firmware "
    "names its host process.",
    (
        *_MESSAGE_PLACE,
        Column(
            "generation", TEXT, "The family of the chip: `v1` (310, 310P, 910), `stars` (910B, 910C), `950` or `9201`."
        ),
        Column("chip_id", INT, "The physical chip. For `v1`: the device that the record names."),
        Column("die_id", INT, "Die of that chip."),
        *_TASK,
        Column("serial_no", INT, "The sequence number of the error report on its device."),
        Column("core_type", TEXT, "`aic` (cube) or `aiv` (vector); null in `v1` firmware, which does not say."),
        CORE_ID,
        BLOCK_IDX,
        Column("error_code", HEX, "The first word of error bits. From the 950 on: the number of the first error bit."),
        Column(
            "error_bits",
            pa.list_(INT),
            "The numbers of the error bits that are set. A `stars` record prints the bits from 64 up on a second "
            "line, the extend line. If that line is missing, so are those bits. Outside firmware logs, "
            "`sub_error_type` is then null.",
        ),
        Column("error_names", pa.list_(TEXT), "The names of those bits, in the same order. Null for an unknown bit."),
        Column("error_text", TEXT, "The runtime's own description."),
        _PC_START,
        Column(
            "pc_current",
            HEX,
            "The program counter when the core stopped. It is already past the instruction that failed.",
        ),
        Column("reported_pc", HEX, "The address of the instruction that failed, if the firmware gives it."),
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
        Column("second_stream_id", INT, "9201 only: the stream of a second task on the core."),
        Column(
            "second_task_id",
            INT,
            "9201 only: that second task. It caused the fault if it ran at the same time and an error bit is between "
            "256 and 319.",
        ),
        Column("second_pc_start", HEX, "9201 only: where the code of that task starts."),
        Column("is_concurrent", BOOL, "9201 only: true if both tasks ran at the same time."),
        _REPEATS,
        _IS_COMPLETE,
        _MESSAGE,
    ),
)

TASK_FAILURES = Table(
    "task_failures",
    "One row per log line that says an AI Core kernel or an FFTS+ task failed. One fault can have several rows, "
    "because later waits print it again. AI CPU failures are in `fault_clues`.",
    (
        *_MESSAGE_PLACE,
        Column("task_type", TEXT, "`aicore`, `fftsplus` or `fusion`."),
        *_TASK,
        Column("report_stream_id", INT, "The stream that the process was waiting for."),
        Column("flip_num", INT, "How many times the 16-bit task id has started again from 0."),
        _CONTEXT_ID,
        _THREAD_ID,
        KERNEL_NAME,
        _FUNC_NAME,
        Column("kernel_hash", HEX, "Identifies the binary."),
        _PC_START,
        _BLOCK_DIM,
        Column("error_text", TEXT, "The kind of error, in the words of an FFTS+ line."),
        _REPEATS,
        _IS_COMPLETE,
        _MESSAGE,
    ),
)

FAULT_CLUES = Table(
    "fault_clues",
    "One row per other log line that helps to explain a fault. Some lines name no task: `launch_args`, "
    "`bad_address`, `dump_file`, `kernel_file`, `super_kernel`, `error_pc`, `error_symbol` and `assert`. They get "
    "the task that failed last on their thread.",
    (
        *_MESSAGE_PLACE,
        Column(
            "clue",
            TEXT,
            "What the line says. About a failed task: `kernel_result` (a kernel's return `code`; it comes before the "
            "failure line), `task_exception` (a task failed; it may have a `code`), `model_failure` (the ids are the "
            "model's, not the kernel's), `aicpu_failure`, `firmware_task` (the firmware names the task, and perhaps "
            "its pid). About the kernel: `launch_args` (`tiling_key`, `block_dim`, and the `size_bytes` of the "
            "arguments), `super_kernel` (`kernel_name` is the part of a fused kernel that failed), `error_pc` "
            "(`address`, `pc_start`, `pc_offset`), `error_symbol` (`text` is the symbol, and `pc_offset` the place "
            "in it), `assert` (`text` is a kernel's assertion from a CANN log; it is also in `prints`), "
            "`bad_address`. About the operator: `failing_op` (the `op_name` of a failed task), `task_op` (the "
            "`op_name` of any task), `not_tvm` (`op_name` gets no AIC_INFO block), `memset` (`op_name` is the text "
            "after `AtomicLaunchKernelWithFlag_`). About files: `dump_begin`, `dump_file` and `kernel_file` (`text` "
            "is the path), `black_box` (an entry of `history.log`; `text` is its folder). About the device: "
            "`process_device` (PyTorch names a pid and its device), `dha_status` (`code`), `ras_fault` (`text`).",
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
        Column("pc_offset", HEX, "The offset of the instruction that failed, as the runtime gives it."),
        _TILING_KEY,
        _BLOCK_DIM,
        Column("text", TEXT, "The path, symbol or description that the clue gives."),
        _MESSAGE,
    ),
)

ERROR_CODES = _long_table(
    "error_codes",
    "One row per error code in a log or console.",
    (
        *_MESSAGE_PLACE,
        Column(
            "kind",
            TEXT,
            "`api` (an API result, such as 507015), `message_id` (such as EZ9999) or `task` (a return code, such as "
            "0x26).",
        ),
        Column("code", TEXT, "The code."),
        Column("meaning", TEXT, "What the code means. Null for an unknown code."),
    ),
)

OPERATORS = Table(
    "operators",
    "One row per description of an operator: an AIC_INFO block, a compile record, a kernel's JSON or a dump's "
    "header. A block can have two rows, because the run log and the debug log both hold it.",
    (
        *_LINE,
        BYTE_OFFSET,
        Column(
            "record",
            TEXT,
            "Where it comes from: `aic_info`, `compile` (compile parameters), `implementation` (a kernel's Python "
            "module), `kernel_json` or `dump_header`.",
        ),
        _OPERATOR_NO,
        *_TASK,
        _CONTEXT_ID,
        _THREAD_ID,
        OP_TYPE,
        OP_NAME,
        Column(
            "kernel_name",
            TEXT,
            "The name of the function or binary. It has no tiling key, and may have no `__kernel0`.",
        ),
        _BLOCK_DIM,
        _TILING_KEY,
        Column("tiling_data", BYTES, "Tiling data as logged."),
        Column(
            "is_tiling_cut",
            BOOL,
            "True if the log cut `tiling_data`, because the line was too long. The argument words in "
            "`operator_args` hold all of it.",
        ),
        Column("attributes", TEXT, "The operator's attributes, as a JSON object of name and value."),
        Column("raw_attributes", BYTES, "The attributes of an AIC_INFO block, in their serialised form."),
        Column("module", TEXT, "Python module that implements the kernel."),
        Column("function", TEXT, "The function in that module."),
        Column("binary_magic", TEXT, "Kind of binary, such as `RT_DEV_BINARY_MAGIC_ELF_AIVEC`."),
        Column("binary_file", TEXT, "File name of the binary, from the kernel's JSON."),
        Column("op_file_path", TEXT, "Folder of the kernel's files on the machine that ran it."),
        Column(
            "node_info",
            TEXT,
            "What `kernel_info` in an AIC_INFO block says about the graph node, without the tiling key.",
        ),
        Column("compile_info", TEXT, "The kernel JSON's `compileInfo`, as JSON; null if it has none."),
        Column("needs_memset", BOOL, "Whether the kernel JSON asks for an argument to be initialised before launch."),
    ),
)

OPERATOR_ARGS = Table(
    "operator_args",
    "One row per tensor or argument word of an operator, as the log wrote it. The same words can be printed up to "
    "three times. A row outside an AIC_INFO block has no `operator_no`. It gets the task that failed last on its "
    "thread.",
    (
        *_LINE,
        Column(
            "record",
            TEXT,
            "The same as `operators.record`; or `args` (words printed after a failure line); or `dump` (a tensor "
            "that the exception dump read).",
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
        Column("slot", INT, "Its position among the rows with the same `role`."),
        Column("arg_index", INT, "The position of the argument word that points to the tensor."),
        Column("dtype", TEXT, "Lower-case type name."),
        Column("shape", pa.list_(INT), "The shape. A negative size means a dynamic one."),
        Column("format", TEXT, "Layout."),
        Column("address", HEX, "Its address, or 0 if the slot is not used. An AIC_INFO block can show a host address."),
        Column("size_bytes", INT, "Its size, if the log gives it."),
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
