"""What was loaded, and what went wrong."""

import pyarrow as pa

from kdump_etl.tables.common import BYTE_OFFSET, LINE_NO, PROVENANCE, RUN_ID
from kdump_etl.tables.model import BOOL, INSTANT, INT, TEXT, Column, Table

RUNS = Table(
    "runs",
    "One row per run. A fact comes from a flag, else from `run.toml`, else it is detected, else it is null.",
    (
        RUN_ID,
        Column(
            "started_at",
            INSTANT,
            "When the run began: as stated, else a date in its name, else its earliest host log or JUnit time.",
        ),
        Column("suite", TEXT, "Test suite."),
        Column("branch", TEXT, "Branch under test."),
        Column("commit_sha", TEXT, "Commit under test."),
        Column("cann", TEXT, "CANN version."),
        Column("soc", TEXT, "Chip model, such as `910B3`."),
        Column("host", TEXT, "Machine that ran it."),
        Column("tz", TEXT, "Zone of the run's log times. Null means UTC."),
        Column("labels", pa.map_(TEXT, TEXT), "The user's own facts."),
        Column("series", TEXT, "Equal for runs whose stated suite, branch and SoC are equal. Comparisons stay in one."),
        Column("detected", pa.list_(TEXT), "The columns of this row that were detected, not stated."),
        Column("pruned", pa.list_(TEXT), "Tables whose rows `kdump prune` dropped from this run."),
        Column("url", TEXT, "The run's page at the CI service."),
        Column("repository", TEXT, "Web address of the repository that `commit_sha` is in."),
    ),
)

FILES = Table(
    "files",
    "One row per input file, skipped or not. An archive has a row only if it is damaged; its members have their own.",
    (
        *PROVENANCE,
        Column("kind", TEXT, "The format, recognised by content; null if none was."),
        Column("size_bytes", INT, "Size, unpacked."),
        Column("status", TEXT, "`ok`, `partial` (some data was lost), `failed` (all was) or `skipped`."),
        Column("digest", TEXT, "XXH3-128 of the unpacked bytes; null if they could not be read."),
        Column("decoder_version", INT, "Rises when decoders improve; files still on disk are then read again."),
        Column("log_level", TEXT, "The `--log-level` that it was loaded with."),
        Column("kept_values", BOOL, "False if it was loaded with `--values none`."),
        Column("shard", TEXT, "The number of the job's shard that it belongs to; null if the job has none."),
        Column("node", TEXT, "The folder of the machine that wrote it, such as `node1`; null if it lies in none."),
        Column("ci_attempt", INT, "Which run of its CI job wrote it: 2 for the first rerun. Null means 1."),
        Column("archive_steps", pa.list_(INT), "Which steps of `source`, counted from 0, are archives."),
    ),
)

PROBLEMS = Table(
    "problems",
    "One row per piece of damage or doubt. `source` is null where it concerns the whole run.",
    (
        *PROVENANCE,
        BYTE_OFFSET,
        LINE_NO,
        Column("code", TEXT, "The kind of problem; `kdump schema problems` explains each."),
        Column("severity", TEXT, "`info`, `warning`, or `error` where data was lost."),
        Column("message", TEXT, "What was expected and what was found."),
    ),
)

RUN_FACTS = Table(
    "run_facts",
    "One row per fact about its run that a file gives away. `runs` shows the most trusted where none was stated.",
    (
        *PROVENANCE,
        LINE_NO,
        Column(
            "name",
            TEXT,
            "`cann`, `soc`, `host`, `commit`, `driver`, `image`, `commit.REPOSITORY`, `package.NAME`, "
            "`first_log_time`, or a key of `run.toml`.",
        ),
        Column("value", TEXT, "The fact."),
        Column("trust", INT, "Higher wins where files disagree."),
    ),
)

TABLES = (RUNS, FILES, PROBLEMS, RUN_FACTS)
