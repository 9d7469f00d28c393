"""Benchmark results and profiles."""

from kdump_etl.tables.common import DEVICE_ID, LINE_NO, OP_TYPE, PROVENANCE, STREAM_ID, TASK_ID
from kdump_etl.tables.model import BOOL, FLOAT, INT, TEXT, Column, Table

METRICS = Table(
    "metrics",
    "One row per result of a benchmark. A setting, such as the batch size, has no row: it is in `config`.",
    (
        *PROVENANCE,
        LINE_NO,
        Column(
            "test_id",
            TEXT,
            "The benchmark's name in the file. If there is none: the file's path, without times and host names.",
        ),
        Column("origin", TEXT, "What wrote it, such as `vllm_serve`, `lm_eval`, `junit` or `table`."),
        Column("metric", TEXT, "The name of the result in the file, such as `output_throughput`."),
        Column("value", FLOAT, "The result, in `unit`."),
        Column("unit", TEXT, "Such as `ms` or `tokens/s`. Null if the file and the metric's name do not say."),
        Column("better", TEXT, "Which values are better: `higher` or `lower`. Null if unknown."),
        Column(
            "config", TEXT, "The benchmark's settings, such as `batch_size=16`. If they change, a new history starts."
        ),
        Column("target", FLOAT, "The value that the file itself asks for, if any."),
    ),
)

PIPES = (
    *(f"aic_{pipe}" for pipe in ("mac", "scalar", "mte1", "mte2", "mte3", "fixpipe")),
    *(f"aiv_{pipe}" for pipe in ("vec", "scalar", "mte2", "mte3")),
)
_RATIOS = tuple(
    Column(
        f"{pipe}_ratio",
        FLOAT,
        f"The share of the {pipe[:3]} cores' time in which their {pipe[4:]} pipe was busy. 1 means all the time.",
    )
    for pipe in PIPES
)
_OFTEN_REPEATED = (
    *(column.name for column in PROVENANCE),
    *("step", "device_id", "stream_id", "name", "op_type", "task_type", "block_dim"),
    *("input_shapes", "input_dtypes", "input_formats", "output_shapes"),
)

KERNEL_TIMES = Table(
    "kernel_times",
    "One row per kernel launch in a profile's file.",
    (
        *PROVENANCE,
        LINE_NO,
        Column("step", INT, "Step of the training or serving loop; null if the profile has none."),
        DEVICE_ID,
        STREAM_ID,
        TASK_ID,
        Column("name", TEXT, "The kernel, as the profiler names it."),
        OP_TYPE,
        Column("task_type", TEXT, "What ran it, such as `AI_CORE`, `AI_VECTOR_CORE`, `MIX_AIC` or `AI_CPU`."),
        Column("is_communication", BOOL, "True for a collective. Its time includes waiting for other ranks."),
        Column("start_ns", INT, "When it started, in nanoseconds since 1970."),
        Column("duration_us", FLOAT, "How long it took, including its dispatch."),
        Column("wait_us", FLOAT, "The idle time before it. This is not part of `duration_us`."),
        Column("block_dim", INT, "Blocks launched; null if unknown."),
        Column("input_shapes", TEXT, "Such as `8,64;;64`, with `;` between tensors. Null at profiler level 0."),
        Column("input_dtypes", TEXT, "Such as `FLOAT16;BF16`."),
        Column("input_formats", TEXT, "Such as `ND;FRACTAL_NZ`."),
        Column("output_shapes", TEXT, "Written in the same way as `input_shapes`."),
        *_RATIOS,
    ),
    parquet={"use_dictionary": list(_OFTEN_REPEATED), "write_statistics": ["run_id", "file_id"]},
)

PROFILE_FILES = Table(
    "profile_files",
    "One row per file of a profile, with the file's totals.",
    (
        *PROVENANCE,
        Column("profile", TEXT, "The profile's folder in its run."),
        Column(
            "content",
            TEXT,
            "`kernel_details`, `op_summary`, `task_time`, `op_basic_info`, `pipes`, `memory` or `info`.",
        ),
        Column("rank", INT, "The rank, from the file or its path."),
        Column("launch_count", INT, "How many launches the file lists."),
        Column("first_start_ns", INT, "When the first launch started."),
        Column("last_start_ns", INT, "When the last launch started."),
        Column("peak_allocated_bytes", INT, "The most device memory that the framework had allocated at one time."),
        Column("peak_reserved_bytes", INT, "The most device memory that the framework had reserved at one time."),
        *_RATIOS,
    ),
    public=False,
)

TABLES = (METRICS, KERNEL_TIMES, PROFILE_FILES)
