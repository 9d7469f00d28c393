"""Tensors of every origin."""

import pyarrow as pa

from kdump_etl.tables.common import (
    BLOCK_IDX,
    BYTE_OFFSET,
    CORE_ID,
    CORE_TYPE,
    DESC_ID,
    DEVICE_ID,
    LINE_NO,
    OP_NAME,
    OP_TYPE,
    PROVENANCE,
    STREAM_ID,
    TASK_ID,
)
from kdump_etl.tables.model import BOOL, BYTES, FLOAT, HEX, INSTANT, INT, TEXT, Column, Table

TENSOR_ID = Column("tensor_id", TEXT, "Unique in the lake, and the same whatever the order of loading.")

TENSORS = Table(
    "tensors",
    "One row per tensor, of any origin. Shape, statistics and digest describe the logical tensor, without padding.",
    (
        *PROVENANCE,
        BYTE_OFFSET,
        LINE_NO,
        TENSOR_ID,
        Column(
            "origin",
            TEXT,
            "`kernel_dump`, `console`, `operator_dump`, `exception_dump`, `nano_dump`, `npy`, `statistics`, `msprobe`.",
        ),
        DEVICE_ID,
        Column("rank", INT, "Rank of a distributed job."),
        Column("model_name", TEXT, "Model or network."),
        Column("step", INT, "Iteration."),
        STREAM_ID,
        TASK_ID,
        Column("dumped_at", INSTANT, "When it was written, on the writer's clock."),
        Column("sequence_no", INT, "Place in execution order, where the file states one."),
        CORE_TYPE,
        CORE_ID,
        BLOCK_IDX,
        DESC_ID,
        Column("position", TEXT, "Memory that a kernel dumped it from, such as `GM` or `UB`."),
        OP_TYPE,
        OP_NAME,
        Column("original_op_name", TEXT, "Operator that produced this output before fusion."),
        Column("original_slot", INT, "Output slot of that operator."),
        Column("role", TEXT, "`input`, `output`, `workspace`, `buffer` or `tiling`."),
        Column("slot", INT, "Position among the operator's tensors of that role."),
        Column("arg_index", INT, "Position among the kernel's arguments."),
        Column("address", HEX, "Device address; only its low 32 bits in a kernel dump."),
        Column("dtype", TEXT, "Lower-case type name. Null if unknown: the values are then raw bytes."),
        Column("dtype_code", INT, "The type's number in the file."),
        Column("shape", pa.list_(INT), "Logical shape; empty for a scalar, null if not recorded."),
        Column("format", TEXT, "Layout that the file stored it in, such as `ND` or `FRACTAL_NZ`."),
        Column("stored_shape", pa.list_(INT), "Shape in that layout, where it differs from `shape`."),
        Column("may_include_padding", BOOL, "The layout could not be undone, so figures cover the stored elements."),
        Column("numel", INT, "Elements recorded. A kernel can dump more or fewer than its `shape` holds."),
        Column("min_value", FLOAT, "Least finite value."),
        Column("max_value", FLOAT, "Greatest finite value."),
        Column("mean_value", FLOAT, "Mean of the finite values."),
        Column("l2_norm", FLOAT, "Euclidean norm of the finite values."),
        Column("nan_count", INT, "NaN elements."),
        Column("inf_count", INT, "Infinite elements, of either sign."),
        Column("zero_count", INT, "Elements equal to zero."),
        Column("digest", TEXT, "XXH3-128 of the logical elements; null if the input held only statistics."),
        Column("has_values", BOOL, "The values were stored."),
    ),
)

TENSOR_VALUES = Table(
    "tensor_values",
    "One row per chunk of a tensor's values. Read them through `tensor_elements(tensor_id)` or `Lake.tensor`.",
    (*PROVENANCE, TENSOR_ID, Column("first_idx", INT, "Index of the first element."), Column("data", BYTES, "Values.")),
    row_group_bytes=4 << 20,
)

TABLES = (TENSORS, TENSOR_VALUES)
