"""What one invocation of pytest said about its tests, put together from its progress, reports and summary."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field

from kdump_etl.decoders.formats.job_console.invocation import CUT_SHORT, Invocation
from kdump_etl.decoders.formats.job_console.pytest.wording import headline
from kdump_etl.decoders.support.outcomes import Attempt, says_timed_out


@dataclass(slots=True)
class Test:
    """One test in one session."""

    test_id: str
    line_no: int
    outcome: str | None = None
    message: str | None = None
    #: A result that may be only the test's own output.
    guess: str | None = None
    timed_out: bool = False
    #: A report or the summary names it.
    is_reported: bool = False
    rerun_lines: list[int] | None = None
    phase_seconds: dict[str, float] | None = None

    def settle(self, outcome: str, line_no: int, message: str | None = None) -> None:
        """Take a result. An error in teardown follows the test's own result, and spoils only a pass."""
        if outcome == "rerun":
            self.rerun_lines = self.rerun_lines or []
            self.rerun_lines.append(line_no)
            self.outcome, self.guess, self.timed_out = None, None, False
        elif outcome == "passed" and self.outcome == "error":
            pass
        elif outcome != "error" or self.outcome != "failed":
            self.outcome, self.message = outcome, message or self.message

    def took(self, phase: str, seconds: float) -> None:
        self.phase_seconds = (self.phase_seconds or {}) | {phase: seconds}

    def attempts(self, *, ended_well: bool) -> list[Attempt]:
        if self.outcome and not (self.guess or self.timed_out or self.rerun_lines or self.phase_seconds):
            return [Attempt(self.outcome, self.line_no, None, self.message)]
        guess = None if self.guess == "rerun" else self.guess
        outcome = self.outcome or guess or ("passed" if ended_well else None)
        if ended_well and guess == "passed" and not self.is_reported:
            outcome = "passed"  # What looked like another result was the test's own output.
        # Durations are listed by length, so those of several attempts cannot be told apart.
        seconds = self.phase_seconds or {}
        duration_s = round(sum(seconds.values()), 6) if "call" in seconds and not self.rerun_lines else None
        last = Attempt(outcome or "error", self.line_no, duration_s, self.message)
        if self.timed_out and outcome in (None, "failed", "error"):
            last.outcome = "timeout"
        elif outcome is None:
            last.message, last.is_cut_short = CUT_SHORT, True
        return [*(Attempt("failed", line_no) for line_no in self.rerun_lines or ()), last]


@dataclass(slots=True)
class Section:
    """A stretch of the console that is about one test."""

    first_line: int
    test: Test | None = None
    last_line: int = 0
    #: A report names its test only by this; the summary that follows may be the first to give its id.
    heading: str = ""
    #: The outcome that the report stands for.
    outcome: str | None = None
    exception: str | None = None


@dataclass
class Session:
    """One invocation of pytest."""

    tests: dict[str, Test] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    #: The title of the part being read; '' while tests run.
    part: str = ""
    #: Whether anything shows that this is pytest at work, and not a list of test ids.
    is_running: bool = False
    has_banner: bool = False
    is_parallel: bool = False
    #: Under xdist's `--dist each`, every worker runs every test.
    runs_copies: bool = False
    #: pytest's words for why it stopped early.
    interruption: str = ""
    first_line: int = 0
    last_line: int = 0
    #: The counts that end a session; None if it was killed.
    totals: str | None = None
    current: Test | None = None

    def test(self, test_id: str, line_no: int) -> Test:
        if test_id not in self.tests:
            # Output that follows an id on its line can hide where odd parameters end; the summary shows it.
            known = self.tests.pop(test_id.partition("] ")[0] + "]", None) if self.part else None
            self.tests[test_id] = known or Test(test_id, line_no)
            self.tests[test_id].test_id = test_id
        return self.tests[test_id]

    def invocation(self, writer: str) -> Invocation:
        results = self._results()
        counts = {word: int(count) for count, word in re.findall(r"(\d{1,9}) (passed|failed|error)", self.totals or "")}
        return Invocation(
            "pytest",
            self.first_line,
            self.last_line,
            writer,
            self._ending(),
            last_words=self.interruption or self.totals,
            running_test=next((test_id for test_id, attempts in results.items() if attempts[-1].is_cut_short), None),
            passed_count=counts.get("passed", 0),
            failed_count=counts.get("failed", 0) + counts.get("error", 0),
            results=results,
            sections=[(part.test.test_id, part.first_line, part.last_line) for part in self.sections if part.test],
        )

    def _ending(self) -> str | None:
        """An error in collection, or `--maxfail`, stops a session too, but with a result."""
        if "KeyboardInterrupt" in self.interruption:
            return "cancelled"
        if self.totals:
            return "no_result" if re.search("Exit|INTERNALERROR", self.interruption) else "result"
        return "no_result" if self.has_banner or (self.is_running and not self.part) else None

    def _results(self) -> dict[str, list[Attempt]]:
        """The attempts of each test. Sections get their tests as well."""
        self._match_reports()
        if not self.is_running or (
            self.totals and re.search("collected|no tests", self.totals) and not self.interruption
        ):
            self.tests = {test_id: test for test_id, test in self.tests.items() if test.outcome}
        # Whatever fails in a session that reaches its end is named in its reports or summary.
        ended_well = self.totals is not None and not self.interruption
        return {
            test_id: test.attempts(ended_well=ended_well)
            for test_id, test in self.tests.items()
            if test.outcome or test.guess or ended_well or test is self.current or self.is_parallel
        }

    def _match_reports(self) -> None:
        """Tests of one name in several modules are reported in the order in which they ran."""
        # The heading of a subtest has its description after the test's name.
        reports = [
            (part, (part.heading, re.split(r" [\[(]", part.heading)[0])) for part in self.sections if part.heading
        ]
        wanted = {name for _, names in reports for name in names}
        named: defaultdict[tuple[str, str | None], deque[Test]] = defaultdict(deque)
        for test in self.tests.values() if wanted else ():
            if (name := headline(test.test_id)) in wanted:
                for outcome in {test.outcome or test.guess, "any"}:
                    named[name, outcome].append(test)
        for section, names in reports:
            keys = [(name, outcome) for name in names for outcome in (section.outcome, None, "any")]
            if tests := next((named[key] for key in keys if named.get(key)), None):
                section.test = tests.popleft() if len(tests) > 1 else tests[0]
            elif section.outcome in ("failed", "error"):
                section.test = self.test(section.heading, section.first_line)
            if section.test and section.outcome in ("failed", "error"):
                _take_report(section.test, section.outcome, section)


def _take_report(test: Test, outcome: str, section: Section) -> None:
    # The summary cuts its messages to the width of the terminal.
    is_whole = test.message and not test.message.endswith("...")
    test.settle(outcome, section.first_line, None if is_whole else section.exception)
    test.is_reported = True
    test.timed_out |= says_timed_out(section.exception)
