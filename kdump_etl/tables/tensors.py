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
from kdump_etl.tables.model import BOOL, FLOAT, HEX, INSTANT, INT, TEXT, Column, Table

TENSOR_ID = Column("tensor_id", TEXT, "Unique in the lake, and the same whatever the order of loading.")
RANK = Column("rank", INT, "Rank of a distributed job.")
STEP = Column("step", INT, "Iteration.")
WORDS = Column(
    "words",
    pa.list_(pa.field("element", INT, nullable=False)),
    "The elements' bytes, eight to a little-endian word. An element narrower than a byte has one to itself.",
)
#: The same for every type, so that the chunks of any two tensors line up. Old lakes rely on it.
CHUNK_ELEMENTS = 1 << 14

_COLUMNS = (
    *PROVENANCE,
    BYTE_OFFSET,
    LINE_NO,
    TENSOR_ID,
    Column(
        "origin",
        TEXT,
        "`kernel_dump`, `console`, `operator_dump`, `exception_dump`, `nano_dump`, `npy`, `pt`, `safetensors`, "
        "`statistics` or `msprobe`.",
    ),
    DEVICE_ID,
    RANK,
    Column("model_name", TEXT, "Model or network."),
    STEP,
    STREAM_ID,
    TASK_ID,
    Column("context_id", INT, "Context of an FFTS+ task."),
    Column("thread_id", INT, "Slice of an FFTS+ task."),
    Column("dumped_at", INSTANT, "When it was written, on the writer's clock."),
    Column("sequence_no", INT, "Grows in execution order, where the file gives that order."),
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
    Column("is_golden", BOOL, "It holds expected values, by its file's name."),
    Column("arg_index", INT, "Position among the kernel's arguments."),
    Column("address", HEX, "Device address; only its low 32 bits in a kernel dump."),
    Column("dtype", TEXT, "Lower-case type name. Null if unknown: the values are then raw bytes."),
    Column("dtype_code", INT, "The type's number in the file."),
    Column("shape", pa.list_(INT), "Logical shape; empty for a scalar, null if not recorded."),
    Column("format", TEXT, "Layout that the file stored it in, such as `ND` or `FRACTAL_NZ`."),
    Column("format_code", INT, "The layout's number in the file."),
    Column("stored_shape", pa.list_(INT), "Shape in that layout, where it differs from `shape`."),
    Column("may_include_padding", BOOL, "The layout could not be undone, so figures cover the stored elements."),
    Column("may_be_misaligned", BOOL, "The file's sizes do not add up, so these may be another tensor's bytes."),
    Column("numel", INT, "Elements recorded. A kernel can dump more or fewer than its `shape` holds."),
    Column("size_bytes", INT, "Size of the payload as the file states it; else of the elements, packed."),
    Column("min_value", FLOAT, "Least finite value."),
    Column("max_value", FLOAT, "Greatest finite value."),
    Column("mean_value", FLOAT, "Mean of the finite values."),
    Column("l2_norm", FLOAT, "Euclidean norm of the finite values."),
    Column("nan_count", INT, "NaN elements. It is 1 where statistics only show that there are some."),
    Column("inf_count", INT, "Infinite elements, of either sign; likewise."),
    Column("neg_inf_count", INT, "Those of them that are negative, as in an attention mask."),
    Column("zero_count", INT, "Elements equal to zero."),
    Column("first_nan_idx", INT, "Row-major index of the first NaN."),
    Column("first_inf_idx", INT, "Row-major index of the first infinite element."),
    Column("first_saturated_idx", INT, "Row-major index of the first float16 element at its limit, 65504."),
    Column(
        "position_sums",
        pa.list_(FLOAT),
        "Four sums of the finite values, weighted by position. For two tensors, half the Euclidean distance "
        "between these lists estimates the one between the tensors, so it shows values that only changed place.",
    ),
    Column("digest", TEXT, "XXH3-128 of the logical elements; null if the input held only statistics."),
    Column("has_values", BOOL, "The values were stored."),
    Column("bundle", TEXT, "Name of the file that holds it among other named tensors, less a golden's mark."),
    Column("argument", TEXT, "Its place in a call that msprobe recorded, such as `input_args.1` or `output.0`."),
    Column("checksum", TEXT, "msprobe's checksum after its kind: `crc32:85be8da9`, `xor:…`, `md5:…` or `value:…`."),
    Column("data_name", TEXT, "Its file in msprobe's `dump_tensor_data`, which may be missing."),
    Column("other_arguments", TEXT, "The arguments of its call that are not tensors; null if inputs were not dumped."),
    Column("is_flagged", BOOL, "The device flagged NaN or Inf during its call, in msprobe's task `nan_check`."),
    Column(
        "passed_as",
        TEXT,
        "Position or keyword under which a collective was given this buffer; `isend` or `irecv` in a batch of those.",
    ),
    Column("group_ranks", pa.list_(INT), "The ranks that take part in its collective."),
    Column("peer_rank", INT, "The source or destination that its collective names."),
)
#: Trying a dictionary on these would more than double the time that writing takes.
_RARELY_REPEATED = ("byte_offset", "tensor_id", "min_value", "max_value", "mean_value", "l2_norm", "digest")

TENSORS = Table(
    "tensors",
    "One row per tensor, of any origin. Shape, statistics and digest describe the logical tensor, without padding.",
    _COLUMNS,
    parquet={"use_dictionary": [column.name for column in _COLUMNS if column.name not in _RARELY_REPEATED]},
)

TENSOR_VALUES = Table(
    "tensor_values",
    "One row per chunk of a tensor's values. Read them through `tensor_elements(tensor_id)` or `Lake.tensor`.",
    (
        *PROVENANCE,
        TENSOR_ID,
        Column("dtype", TEXT, "The tensor's type. If it has no known width, each byte counts as an element."),
        Column("first_idx", INT, "Row-major index of the chunk's first element."),
        Column("numel", INT, f"Elements in the chunk: {CHUNK_ELEMENTS} in all but a tensor's last."),
        WORDS,
    ),
    row_group_bytes=4 << 20,
    parquet={
        "use_dictionary": [column.name for column in PROVENANCE] + ["dtype"],
        "column_encoding": {"words.list.element": "BYTE_STREAM_SPLIT"},
        "write_statistics": ["run_id", "case_name", "file_id", "tensor_id", "first_idx"],
        "write_batch_size": 1 << 14,
    },
)

CALL_NOTES = Table(
    "call_notes",
    "One row per call in msprobe's `stack.json` or `construct.json`.",
    (
        *PROVENANCE,
        RANK,
        STEP,
        OP_NAME,
        Column("module", TEXT, "The call of the module that encloses it."),
        Column("stack", TEXT, "Its Python stack, innermost frame first, one to a line."),
    ),
    public=False,
)

TABLES = (TENSORS, TENSOR_VALUES, CALL_NOTES)
