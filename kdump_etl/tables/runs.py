"""What was loaded, and what went wrong."""

import pyarrow as pa

from kdump_etl.tables.common import BYTE_OFFSET, LINE_NO, PROVENANCE, RUN_ID
from kdump_etl.tables.model import BOOL, INSTANT, INT, TEXT, Column, Table

RUNS = Table(
    "runs",
    "One row per run. Each fact, such as the branch, comes from a flag or else from `run.toml`. If you state it in "
    "neither, kdump tries to detect it in the files. If that fails, it is null.",
    (
        RUN_ID,
        Column(
            "started_at",
            INSTANT,
            "When the run started. If you do not state it, it is the date in the run's name. If the name has none, "
            "it is the earliest time in a host log or JUnit report.",
        ),
        Column("suite", TEXT, "Test suite."),
        Column("branch", TEXT, "Branch under test."),
        Column("commit_sha", TEXT, "Commit under test."),
        Column("cann", TEXT, "CANN version."),
        Column("soc", TEXT, "Chip model, such as `910B3`."),
        Column("host", TEXT, "Machine that ran it."),
        Column("tz", TEXT, "The time zone of the run's log times. Null means UTC."),
        Column("labels", pa.map_(TEXT, TEXT), "Your own facts, from `--label` or `[labels]`."),
        Column(
            "series",
            TEXT,
            "The series. Runs that state the same suite, branch and SoC have the same series. A run is compared only "
            "with its own series.",
        ),
        Column(
            "detected", pa.list_(TEXT), "The columns of this row that kdump detected, because you did not state them."
        ),
        Column("pruned", pa.list_(TEXT), "The tables from which `kdump prune` deleted this run's rows."),
        Column("url", TEXT, "The run's page at the CI service."),
        Column("repository", TEXT, "Web address of the repository that `commit_sha` is in."),
    ),
)

FILES = Table(
    "files",
    "One row per input file, also if it was skipped. Each file in an archive has a row. The archive itself has a row "
    "only if it is damaged.",
    (
        *PROVENANCE,
        Column("kind", TEXT, "The format, recognised from the content. Null if the format is unknown."),
        Column("size_bytes", INT, "Size, unpacked."),
        Column("status", TEXT, "`ok`, `partial` (some data was lost), `failed` (all data was lost) or `skipped`."),
        Column("digest", TEXT, "XXH3-128 of the unpacked bytes; null if they could not be read."),
        Column(
            "decoder_version",
            INT,
            "The version of the code that read the file. A newer version reads the file again, if it is still on disk.",
        ),
        Column("log_level", TEXT, "The `--log-level` that it was loaded with."),
        Column("kept_values", BOOL, "False if it was loaded with `--values none`."),
        Column("shard", TEXT, "The number of the job's shard that the file belongs to. Null if the job has no shards."),
        Column(
            "node",
            TEXT,
            "The folder of the machine that wrote the file, such as `node1`. Null if it is in no such folder.",
        ),
        Column("ci_attempt", INT, "Which attempt of the CI job wrote the file. The first rerun is 2. Null means 1."),
        Column("archive_steps", pa.list_(INT), "Which parts of the path `source` are archives. The first part is 0."),
    ),
)

PROBLEMS = Table(
    "problems",
    "One row per problem with reading a file, such as a log that was cut. `source` is null if the problem is about "
    "the whole run.",
    (
        *PROVENANCE,
        BYTE_OFFSET,
        LINE_NO,
        Column("code", TEXT, "The kind of problem; `kdump schema problems` explains each."),
        Column(
            "severity",
            TEXT,
            "`error` means that data was lost. `warning` means that something is in doubt. `info` is only a note.",
        ),
        Column("message", TEXT, "What was expected and what was found."),
    ),
)

RUN_FACTS = Table(
    "run_facts",
    "One row per fact that a file shows about its run, such as the CANN version. If you did not state that fact, "
    "`runs` shows the value with the highest `trust`.",
    (
        *PROVENANCE,
        LINE_NO,
        Column(
            "name",
            TEXT,
            "`cann`, `soc`, `host`, `commit`, `driver`, `image`, `commit.REPOSITORY`, `package.NAME`, "
            "`first_log_time`, or a key of `run.toml`.",
        ),
        Column("value", TEXT, "The value of the fact."),
        Column("trust", INT, "If files disagree, the value with the highest trust is used."),
    ),
)

TABLES = (RUNS, FILES, PROBLEMS, RUN_FACTS)
