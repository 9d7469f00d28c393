"""The console of a job: what each test runner in it said of its tests, and how it ends."""

from collections import defaultdict

from kdump_etl.decoders.console_text.sifting import blocks, holds
from kdump_etl.decoders.formats.job_console import ctest, ending, gtest, services, unittest
from kdump_etl.decoders.formats.job_console.invocation import Invocation, outermost
from kdump_etl.decoders.formats.job_console.lines import lines_matching
from kdump_etl.decoders.formats.job_console.pytest import reader as pytest
from kdump_etl.decoders.formats.job_console.pytest import wording as pytest_wording
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.limits import check_count
from kdump_etl.decoders.support.outcomes import Attempt, write_tests
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.text import is_text
from kdump_etl.problems import Problem
from kdump_etl.tables.outcomes import TEST_SECTIONS

UNNAMED_TESTS = Problem(
    "unnamed_tests",
    "info",
    "A console says how many tests passed, but not which. They get no rows. Run the tests with `-v`, or keep a "
    "JUnit report.",
)
UNFINISHED_SESSION = Problem(
    "unfinished_session", "warning", "A test session has no end. It was killed, or its console was cut."
)

#: Each runner's signs, the lines that may be its own, and their reader.
_RUNNERS = (
    (pytest_wording.SIGNS, pytest_wording.OF_INTEREST, pytest.Reader),
    (unittest.SIGNS, unittest.OF_INTEREST, unittest.Reader),
    (gtest.SIGNS, gtest.OF_INTEREST, gtest.Reader),
    (ctest.SIGNS, ctest.OF_INTEREST, ctest.Reader),
)
_OTHER_SIGNS = (unittest.SIGNS, gtest.SIGNS, ctest.SIGNS, services.SIGNS)
_LINES_PER_RECORD = 2
_HOW_TO_NAME = {
    "pytest": "run pytest with -v, -rA or --junitxml",
    "unittest": "run unittest with -v",
    "gtest": "leave out --gtest_brief",
}


def shows_pytest(source: Source) -> bool:
    return is_text(source) and holds(source, pytest_wording.SIGNS)


def _recognises(source: Source) -> bool:
    return is_text(source) and not shows_pytest(source) and any(holds(source, signs) for signs in _OTHER_SIGNS)


def read_console(source: Source, out: Output) -> None:
    readers = {of_interest: reader() for signs, of_interest, reader in _RUNNERS if holds(source, signs)}
    service, last_line = services.Reader(), 0
    for block in blocks(source, out):
        for of_interest, reader in (*readers.items(), (services.OF_INTEREST, service)):
            for line in lines_matching(block, of_interest):
                reader.read(line)
        own_lines = sum(reader.own_line_count for reader in readers.values()) + len(service.notices)
        check_count(int(own_lines), "lines about tests and steps", out.options, _LINES_PER_RECORD)
        last_line = block.first_line + len(block) - 1
    invocations = outermost([invocation for reader in readers.values() for invocation in reader.close(last_line)])
    _write_tests(out, invocations)
    ending.write_end(out, invocations, service.notices, last_line)


def _write_tests(out: Output, invocations: list[Invocation]) -> None:
    """A test that a later invocation runs again has further attempts."""
    by_writer: defaultdict[str, dict[str, list[Attempt]]] = defaultdict(dict)
    sections = []
    for invocation in invocations:
        attempts, results = by_writer[invocation.writer], invocation.results
        for test_id in results.keys() & attempts.keys():
            attempts[test_id] += results[test_id]
        attempts |= {test_id: own.copy() for test_id, own in results.items() if test_id not in attempts}
        sections += [section for section in invocation.sections if section[0] in results and section[1] <= section[2]]
        if invocation.passed_count and all(found[-1].outcome != "passed" for found in invocation.results.values()):
            message = f"{invocation.passed_count} tests passed, but are not named; {_HOW_TO_NAME[invocation.runner]}"
            out.problem(UNNAMED_TESTS, message, line_no=invocation.last_line)
        if invocation.ending == "no_result":
            during = f" during {invocation.running_test}" if invocation.running_test else ""
            out.problem(UNFINISHED_SESSION, f"the session stops{during}", line_no=invocation.last_line)
    if sections:
        test_ids, first_lines, last_lines = zip(*sections, strict=True)
        out.batch(TEST_SECTIONS, {"test_id": test_ids, "first_line": first_lines, "last_line": last_lines})
    for writer, attempts in by_writer.items():
        write_tests(out, "console", attempts, writer=writer or None)


DECODER = Decoder("job_console", 18, _recognises, read_console, shares_file=True)
