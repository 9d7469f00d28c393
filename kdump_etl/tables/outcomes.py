"""Test results."""

from kdump_etl.tables.common import LINE_NO, PROVENANCE
from kdump_etl.tables.model import BOOL, FLOAT, INT, TEXT, Column, Table

_TEST_ID = Column("test_id", TEXT, "The test, as its runner names it.")
_ATTEMPT = Column("attempt", INT, "From 1.")

CASES = Table(
    "cases",
    "One row per attempt at a test. A test that is absent has no row.",
    (
        *PROVENANCE,
        LINE_NO,
        _TEST_ID,
        Column("origin", TEXT, "`junit`, `console`, `csv` or `json`."),
        Column("writer", TEXT, "In a console that several ranks share, the one that printed the result."),
        Column("outcome", TEXT, "`passed`, `failed`, `error`, `skipped` or `timeout`."),
        _ATTEMPT,
        Column("duration_s", FLOAT, "How long the attempt took."),
        Column("message", TEXT, "Why it did not pass."),
        Column("is_cut_short", BOOL, "The console shows the test's start, but no result."),
    ),
)

CASE_TIMINGS = Table(
    "case_timings",
    "One row per number in a timing column of a result CSV.",
    (
        *PROVENANCE,
        LINE_NO,
        _TEST_ID,
        _ATTEMPT,
        Column("metric", TEXT, "The column's heading, in lower case with underscores."),
        Column("unit", TEXT, "`s`, `ms`, `us`, `ns` or `cycles`; null if the heading names none."),
        Column("value", FLOAT, "The number, in that unit."),
    ),
)

TEST_SECTIONS = Table(
    "test_sections",
    "One row per stretch of a pytest console that belongs to one test.",
    (
        *PROVENANCE,
        _TEST_ID,
        Column("first_line", INT, "Its first line."),
        Column("last_line", INT, "Its last line."),
    ),
    public=False,
)

TABLES = (CASES, CASE_TIMINGS, TEST_SECTIONS)
