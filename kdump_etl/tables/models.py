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
    "One row per unit that an Opdebug record blames for an overflow. Its stream and task are the culprit's.",
    (
        *PROVENANCE,
        BYTE_OFFSET,
        DEVICE_ID,
        Column("rank", INT, "Rank of a distributed job."),
        Column("model_name", TEXT, "Model, as its folder names it."),
        Column("model_id", INT, "Model, as the record numbers it."),
        Column("step", INT, "Iteration."),
        STREAM_ID,
        TASK_ID,
        Column("task_type_code", INT, "The runtime's number for the kind of task."),
        Column("context_id", INT, "FFTS+ context."),
        Column("thread_id", INT, "FFTS+ thread."),
        Column("dumped_at", INSTANT, "When it was written, on the writer's clock."),
        Column("record_version", INT, "Version of a new-style record; null for the old 2048-byte one."),
        Column("unit", TEXT, "`ai_core`, `dha_atomic_add`, `l2_atomic_add` (old); `aic`, `aiv`, `aicpu`, `sdma`."),
        Column("status", HEX, "The first status word that is not zero."),
        Column("status_words", pa.list_(HEX), "Every status word."),
        Column("meaning", TEXT, "The status in words; null where it is not documented."),
        Column("core_id", INT, "Core, or AI CPU."),
        BLOCK_IDX,
        Column("pc_start", HEX, "Start of the kernel's code."),
        Column("para_base", HEX, "Device address of the arguments."),
        Column("kernel_code", HEX, "The word of that name in an old record."),
        Column("source_address", HEX, "What an SDMA task read."),
        Column("target_address", HEX, "What an SDMA task wrote."),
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
        Column("logic_stream_id", INT, "Stream that the compiler chose; it leaves `stream_id` 0."),
        Column("task_type", TEXT, "`aicore`, `aicpu`, `debug`, `sdma`, `fftsplus` or `dsa`."),
        Column("task_type_code", INT, "Its number in the file."),
        Column("block_dim", INT, "Blocks in the launch."),
        Column("is_multiop", BOOL, "The operator was split into several."),
        Column("original_op_names", pa.list_(TEXT), "Operators that were fused into this one."),
        Column("l1_fusion_subgraph", TEXT, "Number of its L1 fusion subgraph."),
        Column(
            "inputs",
            pa.list_(pa.struct(_TENSOR)),
            "Inputs outside L1 and UB. `shape` is the stored one, and `address` a compile-time offset.",
        ),
        Column("outputs", pa.list_(pa.struct(_TENSOR + _BEFORE_FUSION)), "Outputs, with their origin before fusion."),
        Column("workspaces", _AREAS, "AI CPU log workspaces."),
        Column("buffers", _AREAS, "Stand-ins for tensors in L1 or UB."),
        *(Column(f"{use}_bytes", INT, f"Memory for {use}s.") for use in ("input", "output", "weight", "workspace")),
        Column("total_bytes", INT, "The sum of those four."),
        Column("file_version", INT, "Version of the `.dbg` format."),
        Column("dump_dir", TEXT, "Where the model's dumps go. Only a copy taken from the runtime's memory has it."),
        Column(
            "load_state",
            pa.struct(
                [
                    *(("is_loaded", BOOL), ("model_id", INT), ("step_id_address", HEX)),
                    *(("iterations_per_loop_address", HEX), ("loop_cond_address", HEX)),
                    *(("dump_mode", INT), ("dump_data", HEX)),
                ]
            ),
            "The runtime's description of the loaded model; likewise.",
        ),
    ),
)

TABLES = (OVERFLOWS, MODEL_OPS)
