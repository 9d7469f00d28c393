"""The console of a job: what each test runner in it said of its tests, and how it ends."""

from collections import defaultdict

from kdump_etl.decoders.formats.job_console import ctest, ending, gtest, services, unittest
from kdump_etl.decoders.formats.job_console.invocation import Invocation, outermost
from kdump_etl.decoders.formats.job_console.lines import lines_matching
from kdump_etl.decoders.formats.job_console.pytest import reader as pytest
from kdump_etl.decoders.formats.job_console.pytest import wording as pytest_wording
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.outcomes import Attempt, write_attempts
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.searching import says
from kdump_etl.decoders.support.text import is_text
from kdump_etl.problems import Problem
from kdump_etl.tables.outcomes import TEST_SECTIONS

UNNAMED_TESTS = Problem(
    "unnamed_tests", "info", "A runner counted passed tests without naming them, so this console gives them no rows."
)
UNFINISHED_SESSION = Problem(
    "unfinished_session", "warning", "A test session has no end: it was killed, or its console was cut."
)

#: Each runner's signs, the lines that may be its own, and their reader.
_RUNNERS = (
    (pytest_wording.SIGNS, pytest_wording.OF_INTEREST, pytest.Reader),
    (unittest.SIGNS, unittest.OF_INTEREST, unittest.Reader),
    (gtest.SIGNS, gtest.OF_INTEREST, gtest.Reader),
    (ctest.SIGNS, ctest.OF_INTEREST, ctest.Reader),
)
_OTHER_SIGNS = (*unittest.SIGNS, *gtest.SIGNS, *ctest.SIGNS, *services.SIGNS)
_HOW_TO_NAME = {
    "pytest": "run pytest with -v, -rA or --junitxml",
    "unittest": "run unittest with -v",
    "gtest": "leave out --gtest_brief",
}


def shows_pytest(source: Source) -> bool:
    return is_text(source) and any(says(source, *sign) for sign in pytest_wording.SIGNS)


def _recognises(source: Source) -> bool:
    return is_text(source) and not shows_pytest(source) and any(says(source, *sign) for sign in _OTHER_SIGNS)


def read_console(source: Source, out: Output) -> None:
    present = [runner for runner in _RUNNERS if any(says(source, *sign) for sign in runner[0])]
    readers, service = [reader() for _, _, reader in present], services.Reader()
    listeners = [*(reader.read for reader in readers), service.read]
    last_line = 0
    for block_end, hits in lines_matching(source, out, [*(runner[1] for runner in present), services.OF_INTEREST]):
        for listener, lines in zip(listeners, hits, strict=True):
            for line in lines:
                listener(line)
        last_line = block_end
    invocations = outermost([invocation for reader in readers for invocation in reader.close(last_line)])
    _write_tests(out, invocations)
    ending.write_end(out, invocations, service.notices, last_line)


def _write_tests(out: Output, invocations: list[Invocation]) -> None:
    """A test that a later invocation runs again has further attempts."""
    attempts: defaultdict[tuple[str, str], list[Attempt]] = defaultdict(list)
    for invocation in invocations:
        for test_id, results in invocation.results.items():
            attempts[invocation.writer, test_id] += results
        for test_id, first_line, last_line in invocation.sections:
            if test_id in invocation.results and first_line <= last_line:
                out.row(TEST_SECTIONS, test_id=test_id, first_line=first_line, last_line=last_line)
        if invocation.passed_count and all(found[-1].outcome != "passed" for found in invocation.results.values()):
            message = f"{invocation.passed_count} tests passed, but are not named; {_HOW_TO_NAME[invocation.runner]}"
            out.problem(UNNAMED_TESTS, message, line_no=invocation.last_line)
        if invocation.ending == "no_result":
            during = f" during {invocation.running_test}" if invocation.running_test else ""
            out.problem(UNFINISHED_SESSION, f"the session stops{during}", line_no=invocation.last_line)
    for (writer, test_id), results in attempts.items():
        write_attempts(out, "console", test_id, results, writer=writer or None)


DECODER = Decoder("job_console", 18, _recognises, read_console, shares_file=True)
