"""Test results."""

from kdump_etl.tables.common import LINE_NO, PROVENANCE
from kdump_etl.tables.model import FLOAT, INT, TEXT, Column, Table

CASES = Table(
    "cases",
    "One row per attempt at a test. A test that is absent has no row.",
    (
        *PROVENANCE,
        LINE_NO,
        Column("test_id", TEXT, "The test, as the file names it."),
        Column("outcome", TEXT, "`passed`, `failed`, `error`, `skipped` or `timeout`."),
        Column("attempt", INT, "From 1."),
        Column("duration_s", FLOAT, "How long the attempt took."),
        Column("message", TEXT, "Why it did not pass."),
    ),
)

TABLES = (CASES,)
