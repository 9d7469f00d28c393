"""GoogleTest's console."""

import re
from collections import Counter
from itertools import takewhile

from kdump_etl.decoders.console_text.sifting import sign
from kdump_etl.decoders.formats.job_console.invocation import InTurn, Invocation
from kdump_etl.decoders.formats.job_console.lines import Line
from kdump_etl.decoders.support.outcomes import Attempt, gtest_reason, suite_failure

SIGNS = sign(r"\[ RUN      \] \S+\.\S", r"\[==========\] (?:Running )?\d+ tests? from")
_TAG = re.compile(r"\[(?: RUN      |       OK |  FAILED  |  SKIPPED |----------|==========)\] ")
OF_INTEREST = rf"{_TAG.pattern}|:\d+: (?:Failure|Skipped)|file: Failure"

_BANNER = re.compile(r"\[==========\] (?P<starts>Running )?(?P<count>\d{1,9}) tests? from \d+ test ")
_TEST = re.compile(r"\[ +(?P<word>RUN|OK|FAILED|SKIPPED) +\] (?P<test>[^\s.,]+\.[^\s,]+)")
_TIME = re.compile(r" \((\d{1,12}) ms\)")
_SUITE_FAILED = re.compile(r"\[  FAILED  \] (\S+): SetUpTest\w+ or TearDownTest")
_SUITE = re.compile(r"\[----------\] \d+ tests? from ([^\s,]+)")
_REASON = re.compile(r"(?:\S:\d+|unknown file): (Failure|Skipped)$")
_REPETITION = re.compile(r"Repeating all tests \(iteration (?!1\))")
_OUTCOMES = {"OK": "passed", "FAILED": "failed", "SKIPPED": "skipped"}
_REASON_LINES = 12


class Reader(InTurn):
    """Ranks that print at once make one invocation, which ends when as many have ended as began."""

    runner = "gtest"

    def __init__(self) -> None:
        super().__init__()
        #: How many began beside the first, and have not ended.
        self._other_ranks = 0
        self._running: Counter[str] = Counter()
        self._start_lines: dict[str, int] = {}
        self._prefix = self._suite = ""
        #: Why the running test failed or was skipped, and why each suite failed outside its tests.
        self._reasons: dict[str, str] = {}
        self._suite_reasons: dict[str, str] = {}

    def read(self, line: Line) -> None:
        if banner := _BANNER.search(line.text):
            self._banner(line, banner)
        elif test := _TEST.search(line.text):
            self._test(line, test)
        elif suite := _SUITE.search(line.text):
            self._suite, self._prefix = suite[1], line.text[: suite.start()]
        elif (suite := _SUITE_FAILED.search(line.text)) and self._invocations:
            self._fail_suite(suite[1], line.line_no)
        elif reason := _REASON.search(line.text):
            text = takewhile(lambda text: not _TAG.search(text), line.following(self._prefix, _REASON_LINES))
            if self._running or not self._open:
                self._reasons.setdefault(reason[1], gtest_reason("\n".join(text)))
            elif reason[1] == "Failure":
                self._suite_reasons.setdefault(self._suite, gtest_reason("\n".join(text)))

    def close(self, last_line: int) -> list[Invocation]:
        if invocation := self._open:
            invocation.begin_section(None, last_line + 1)
            for test_id in self._running:
                invocation.cut_short(test_id, self._start_lines[test_id])
        return self._invocations

    def _banner(self, line: Line, banner: re.Match[str]) -> None:
        # A repetition belongs to the invocation before it: a failure in any fails the program.
        is_repetition = any(map(_REPETITION.search, line.preceding(5)))
        if banner["starts"] and self._open:
            self._other_ranks += 1
        elif banner["starts"] and is_repetition and self._invocations:
            self._open = self._invocations[-1]
        invocation = self._current(line.line_no)
        self._prefix, invocation.ending = line.text[: banner.start()], "no_result"
        if banner["starts"]:
            return
        if self._other_ranks:
            self._other_ranks -= 1
        else:
            self._open = None
            self._running.clear()
            invocation.ending, invocation.last_words = "result", line.text[banner.start() :]
            invocation.passed_count = max(int(banner["count"]) - len(invocation.results), 0)

    def _test(self, line: Line, found: re.Match[str]) -> None:
        test_id, time = found["test"], _TIME.search(line.text, found.end())
        if found["word"] == "RUN":
            self._current(line.line_no).begin_section(test_id, line.line_no)
            self._running[test_id] += 1
            self._start_lines[test_id], self._prefix = line.line_no, line.text[: found.start()]
        elif time or test_id in self._running:  # The closing lists name tests again, with no time.
            invocation = self._current(line.line_no)
            invocation.begin_section(None, line.line_no + 1)
            self._running[test_id] -= 1
            if self._running[test_id] <= 0:
                del self._running[test_id]
            message = self._reasons.get({"FAILED": "Failure", "SKIPPED": "Skipped"}.get(found["word"], ""))
            self._reasons.clear()
            duration_s = int(time[1]) / 1000 if time else None
            line_no = self._start_lines.get(test_id, line.line_no)
            invocation.add_copy(test_id, Attempt(_OUTCOMES[found["word"]], line_no, duration_s, message))

    def _fail_suite(self, suite: str, line_no: int) -> None:
        """After a failed set-up, the suite's tests print as skipped."""
        invocation = self._invocations[-1]
        results = [found[-1] for test_id, found in invocation.results.items() if test_id.startswith(f"{suite}.")]
        reason = self._suite_reasons.get(suite)
        if results and all(result.outcome in ("skipped", "error") for result in results):
            for result in results:
                result.outcome, result.message = "error", suite_failure("SetUpTestSuite", reason)
        else:
            failure = Attempt("error", line_no, message=suite_failure("TearDownTestSuite", reason))
            invocation.add_copy(f"{suite}.TearDownTestSuite", failure)
