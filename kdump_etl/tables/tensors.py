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

TENSOR_ID = Column(
    "tensor_id", TEXT, "The id of the tensor. It is unique in the lake, and does not depend on the order of loading."
)
RANK = Column("rank", INT, "The rank of the process in a distributed job.")
STEP = Column("step", INT, "The step of the training or serving loop.")
WORDS = Column(
    "words",
    pa.list_(pa.field("element", INT, nullable=False)),
    "The bytes of the elements, packed eight to a little-endian word. An element smaller than a byte takes a whole "
    "byte.",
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
    Column("dumped_at", INSTANT, "When it was written, by the clock of that machine."),
    Column("sequence_no", INT, "A number that grows in the order of execution, if the file gives that order."),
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
    Column("slot", INT, "Its position among the operator's tensors with the same `role`."),
    Column("is_golden", BOOL, "True if the file's name says that it holds expected values, as `add_golden.npy` does."),
    Column("arg_index", INT, "Position among the kernel's arguments."),
    Column("address", HEX, "The device address. A kernel dump has only its low 32 bits."),
    Column("dtype", TEXT, "Lower-case type name. Null if unknown: the values are then raw bytes."),
    Column("dtype_code", INT, "The type's number in the file."),
    Column("shape", pa.list_(INT), "The logical shape. Empty for a scalar. Null if it was not recorded."),
    Column("format", TEXT, "Layout that the file stored it in, such as `ND` or `FRACTAL_NZ`."),
    Column("format_code", INT, "The layout's number in the file."),
    Column("stored_shape", pa.list_(INT), "Shape in that layout, where it differs from `shape`."),
    Column(
        "may_include_padding",
        BOOL,
        "True if kdump could not convert the layout. The statistics then cover all stored elements, with any padding.",
    ),
    Column(
        "may_be_misaligned",
        BOOL,
        "True if the sizes in the file do not add up. The bytes may then belong to another tensor.",
    ),
    Column("numel", INT, "How many elements were recorded. A kernel can dump more or fewer than `shape` holds."),
    Column(
        "size_bytes",
        INT,
        "The size of the data, as the file states it. If it does not: the size of the elements, packed.",
    ),
    Column("min_value", FLOAT, "The smallest finite value."),
    Column("max_value", FLOAT, "The largest finite value."),
    Column("mean_value", FLOAT, "Mean of the finite values."),
    Column("l2_norm", FLOAT, "Euclidean norm of the finite values."),
    Column("nan_count", INT, "How many elements are NaN. It is 1 if a statistics file shows only that there are some."),
    Column(
        "inf_count",
        INT,
        "How many elements are +Inf or -Inf. It is 1 if a statistics file shows only that there are some.",
    ),
    Column("neg_inf_count", INT, "How many elements are -Inf, as in an attention mask."),
    Column("zero_count", INT, "How many elements are zero."),
    Column("first_nan_idx", INT, "Row-major index of the first NaN."),
    Column("first_inf_idx", INT, "Row-major index of the first infinite element."),
    Column("first_saturated_idx", INT, "Row-major index of the first float16 element at its limit, 65504."),
    Column(
        "position_sums",
        pa.list_(FLOAT),
        "Four sums of the finite values, each weighted by position. They change when values only swap places, which "
        "the other statistics miss. To estimate the Euclidean distance between two tensors, take half the distance "
        "between their lists.",
    ),
    Column("digest", TEXT, "The XXH3-128 hash of the logical elements. Null if the input held only statistics."),
    Column("has_values", BOOL, "True if the values were stored."),
    Column(
        "bundle", TEXT, "If a file holds several named tensors: the name of that file, without a word such as `golden`."
    ),
    Column("argument", TEXT, "Its place in a call that msprobe recorded, such as `input_args.1` or `output.0`."),
    Column(
        "checksum", TEXT, "msprobe's checksum, with its kind in front: `crc32:85be8da9`, `xor:…`, `md5:…` or `value:…`."
    ),
    Column("data_name", TEXT, "Its file in msprobe's `dump_tensor_data`, which may be missing."),
    Column("other_arguments", TEXT, "The arguments of its call that are not tensors; null if inputs were not dumped."),
    Column(
        "is_flagged",
        BOOL,
        "True if the device reported NaN or Inf during the call. It needs msprobe's task `nan_check`.",
    ),
    Column(
        "passed_as",
        TEXT,
        "The position or keyword with which this buffer was passed to a collective. In a batch of sends and "
        "receives: `isend` or `irecv`.",
    ),
    Column("group_ranks", pa.list_(INT), "The ranks that take part in its collective."),
    Column("peer_rank", INT, "The rank that its collective sends to or receives from."),
)
#: Trying a dictionary on these would more than double the time that writing takes.
_RARELY_REPEATED = ("byte_offset", "tensor_id", "min_value", "max_value", "mean_value", "l2_norm", "digest")

TENSORS = Table(
    "tensors",
    "One row per tensor, from any kind of file. Shape, statistics and digest describe the logical tensor, without "
    "padding.",
    _COLUMNS,
    parquet={"use_dictionary": [column.name for column in _COLUMNS if column.name not in _RARELY_REPEATED]},
)

TENSOR_VALUES = Table(
    "tensor_values",
    "One row per chunk of a tensor's values. Read them through `tensor_elements(tensor_id)` or `Lake.tensor`.",
    (
        *PROVENANCE,
        TENSOR_ID,
        Column(
            "dtype", TEXT, "The tensor's type. If the size of that type is unknown, each byte counts as one element."
        ),
        Column("first_idx", INT, "Row-major index of the chunk's first element."),
        Column(
            "numel",
            INT,
            f"How many elements the chunk has. Every chunk has {CHUNK_ELEMENTS}, except the last one of a tensor.",
        ),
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
        Column("module", TEXT, "The call of the module in which this call was made."),
        Column("stack", TEXT, "Its Python stack, innermost frame first, one to a line."),
    ),
    public=False,
)

TABLES = (TENSORS, TENSOR_VALUES, CALL_NOTES)
