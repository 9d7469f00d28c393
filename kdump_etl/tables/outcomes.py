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

CONSOLE_ENDS = Table(
    "console_ends",
    "One row per console of a test runner or a CI service: how it ends. Of several ends it holds the worst. "
    "The JUnit report of an interrupted pytest has a row too.",
    (
        *PROVENANCE,
        LINE_NO,
        Column(
            "ending",
            TEXT,
            "`result` (a runner's totals or the service's success, and nothing bad after it), `exit_status`, "
            "`signal`, `timeout`, `cancelled`, or `no_result` (it stops before the tests or the job ended).",
        ),
        Column("said_by", TEXT, "`github`, `gitlab`, `jenkins`, `shell`, or the test runner."),
        Column("exit_status", INT, "The failing exit status, if the console gives its number."),
        Column("signal", TEXT, "The signal, such as `SIGSEGV`."),
        Column("message", TEXT, "The line that says so."),
        Column("running_test", TEXT, "The test that had started and had no result."),
        Column(
            "failed_tests",
            INT,
            "Failures in the runners' totals of the step that ended so. 0: that step ran no test that failed. "
            "Null: the console has no totals, so look at the job's reports.",
        ),
    ),
)

TABLES = (CASES, CASE_TIMINGS, TEST_SECTIONS, CONSOLE_ENDS)
