"""Compiled models and their overflow records."""

from kdump_etl.tables.common import BYTE_OFFSET, DEVICE_ID, OP_NAME, OP_TYPE, PROVENANCE, STREAM_ID, TASK_ID
from kdump_etl.tables.model import INSTANT, TEXT, Column, Table

OVERFLOWS = Table(
    "overflows",
    "One row per Opdebug record of an overflow. Its stream and task are the culprit's.",
    (
        *PROVENANCE,
        BYTE_OFFSET,
        DEVICE_ID,
        STREAM_ID,
        TASK_ID,
        Column("dumped_at", INSTANT, "When it was written, on the writer's clock."),
        Column("unit", TEXT, "The unit that overflowed."),
        Column("meaning", TEXT, "The status in words; null where it is not documented."),
    ),
)

MODEL_OPS = Table(
    "model_ops",
    "One row per task in a nano model's `.dbg` file.",
    (*PROVENANCE, BYTE_OFFSET, Column("model_name", TEXT, "Model."), STREAM_ID, TASK_ID, OP_NAME, OP_TYPE),
)

TABLES = (OVERFLOWS, MODEL_OPS)
