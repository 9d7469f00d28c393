"""Compiled models and their overflow records."""

import pyarrow as pa

from kdump_etl.tables.common import (
    BLOCK_IDX,
    BYTE_OFFSET,
    DEVICE_ID,
    OP_NAME,
    OP_TYPE,
    PROVENANCE,
    STREAM_ID,
    TASK_ID,
)
from kdump_etl.tables.model import BOOL, HEX, INSTANT, INT, TEXT, Column, Table

OVERFLOWS = Table(
    "overflows",
    "One row per hardware unit that had an overflow, from an Opdebug record. The stream and task are those of the "
    "operator that overflowed.",
    (
        *PROVENANCE,
        BYTE_OFFSET,
        DEVICE_ID,
        Column("rank", INT, "The rank of the process in a distributed job."),
        Column("model_name", TEXT, "The model's name, from its folder."),
        Column("model_id", INT, "The model's number in the record."),
        Column("step", INT, "The step of the training or serving loop."),
        STREAM_ID,
        TASK_ID,
        Column("task_type_code", INT, "The runtime's number for the kind of task."),
        Column("context_id", INT, "FFTS+ context."),
        Column("thread_id", INT, "FFTS+ thread."),
        Column("dumped_at", INSTANT, "When it was written, by the clock of that machine."),
        Column("record_version", INT, "The version of the record. Null for the old format of 2048 bytes."),
        Column("unit", TEXT, "`ai_core`, `dha_atomic_add`, `l2_atomic_add` (old); `aic`, `aiv`, `aicpu`, `sdma`."),
        Column("status", HEX, "The first status word that is not zero."),
        Column("status_words", pa.list_(HEX), "Every status word."),
        Column("meaning", TEXT, "What the status means. Null if that is not documented."),
        Column("core_id", INT, "Core, or AI CPU."),
        BLOCK_IDX,
        Column("pc_start", HEX, "Start of the kernel's code."),
        Column("para_base", HEX, "Device address of the arguments."),
        Column("kernel_code", HEX, "The field `kernel_code` of a record in the old format."),
        Column("source_address", HEX, "The address that an SDMA task read from."),
        Column("target_address", HEX, "The address that an SDMA task wrote to."),
        Column("channel_id", INT, "SDMA channel."),
    ),
)

_TENSOR = [
    *(("dtype", TEXT), ("dtype_code", INT), ("format", TEXT), ("format_code", INT)),
    *(("shape", pa.list_(INT)), ("original_shape", pa.list_(INT)), ("size_bytes", INT)),
    *(("address_type", TEXT), ("address_type_code", INT), ("address", HEX), ("address_offset", INT)),
]
_BEFORE_FUSION = [
    *(("original_op_name", TEXT), ("original_slot", INT)),
    *(("original_dtype", TEXT), ("original_dtype_code", INT), ("original_format", TEXT), ("original_format_code", INT)),
]
_AREAS = pa.list_(pa.struct([("type_code", INT), ("address", HEX), ("size_bytes", INT)]))

MODEL_OPS = Table(
    "model_ops",
    "One row per task in a nano model's `.dbg` file. An operator with several tasks has several rows.",
    (
        *PROVENANCE,
        BYTE_OFFSET,
        Column("model_name", TEXT, "Model."),
        STREAM_ID,
        TASK_ID,
        OP_NAME,
        OP_TYPE,
        Column("logic_stream_id", INT, "The stream that the compiler chose. The compiler leaves `stream_id` at 0."),
        Column("task_type", TEXT, "`aicore`, `aicpu`, `debug`, `sdma`, `fftsplus` or `dsa`."),
        Column("task_type_code", INT, "The number of that type in the file."),
        Column("block_dim", INT, "How many blocks the launch had."),
        Column("is_multiop", BOOL, "True if the operator was split into several operators."),
        Column("original_op_names", pa.list_(TEXT), "Operators that were fused into this one."),
        Column("l1_fusion_subgraph", TEXT, "Number of its L1 fusion subgraph."),
        Column(
            "inputs",
            pa.list_(pa.struct(_TENSOR)),
            "The inputs that are not in L1 or UB. `shape` is the stored shape. `address` is an offset from compile "
            "time.",
        ),
        Column(
            "outputs",
            pa.list_(pa.struct(_TENSOR + _BEFORE_FUSION)),
            "The outputs. Each says where it came from before fusion.",
        ),
        Column("workspaces", _AREAS, "AI CPU log workspaces."),
        Column("buffers", _AREAS, "Placeholders for tensors in L1 or UB."),
        *(Column(f"{use}_bytes", INT, f"Memory for {use}s.") for use in ("input", "output", "weight", "workspace")),
        Column("total_bytes", INT, "The sum of the four sizes above."),
        Column("file_version", INT, "Version of the `.dbg` format."),
        Column(
            "dump_dir",
            TEXT,
            "Where the model's dumps go. It is set only if the file was copied from the runtime's memory.",
        ),
        Column(
            "load_state",
            pa.struct(
                [
                    *(("is_loaded", BOOL), ("model_id", INT), ("step_id_address", HEX)),
                    *(("iterations_per_loop_address", HEX), ("loop_cond_address", HEX)),
                    *(("dump_mode", INT), ("dump_data", HEX)),
                ]
            ),
            "The runtime's description of the loaded model. Like `dump_dir`, it is set only in such a copy.",
        ),
    ),
)

TABLES = (OVERFLOWS, MODEL_OPS)
