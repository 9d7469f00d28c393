"""Test results."""

from kdump_etl.tables.common import LINE_NO, PROVENANCE
from kdump_etl.tables.model import BOOL, FLOAT, INT, TEXT, Column, Table

_TEST_ID = Column("test_id", TEXT, "The test, as its runner names it.")
_ATTEMPT = Column("attempt", INT, "1 for the first attempt, 2 for the first retry, and so on.")

CASES = Table(
    "cases",
    "One row per attempt to run a case. A case that no file reports has no row.",
    (
        *PROVENANCE,
        LINE_NO,
        _TEST_ID,
        Column("origin", TEXT, "`junit`, `console`, `csv` or `json`."),
        Column("writer", TEXT, "If several ranks share a console: the one that printed the result."),
        Column("outcome", TEXT, "`passed`, `failed`, `error`, `skipped` or `timeout`."),
        _ATTEMPT,
        Column("duration_s", FLOAT, "How long the attempt took."),
        Column("message", TEXT, "Why it did not pass."),
        Column("is_cut_short", BOOL, "True if the console shows that the test started, but shows no result."),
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
    "One row per range of lines in a pytest console that belongs to one test.",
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
    "One row per console of a test runner or a CI service, with how it ends. If a console shows several endings, the "
    "row has the worst. The JUnit report of an interrupted pytest also has a row.",
    (
        *PROVENANCE,
        LINE_NO,
        Column(
            "ending",
            TEXT,
            "`result`: it shows a runner's totals or the service's success, and nothing bad follows. `no_result`: it "
            "stops before the tests or the job ended. Otherwise `exit_status`, `signal`, `timeout` or `cancelled`.",
        ),
        Column("said_by", TEXT, "Who reported the ending: `github`, `gitlab`, `jenkins`, `shell`, or the test runner."),
        Column("exit_status", INT, "The failing exit status, if the console gives its number."),
        Column("signal", TEXT, "The signal, such as `SIGSEGV`."),
        Column("message", TEXT, "The line that shows the ending."),
        Column("running_test", TEXT, "The test that had started and had no result."),
        Column(
            "failed_tests",
            INT,
            "How many tests failed in the CI step that ended this way, by the runners' totals. Null if the console "
            "has no totals: look at the job's test reports then.",
        ),
    ),
)

TABLES = (CASES, CASE_TIMINGS, TEST_SECTIONS, CONSOLE_ENDS)
