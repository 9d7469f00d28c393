"""The console of Python's unittest.

A test's own output can stand anywhere between its name and its result. So the reports at the end decide what failed,
and the results count only where a session was cut short.
"""

import re

from kdump_etl.decoders.console_text.sifting import sign
from kdump_etl.decoders.formats.job_console.invocation import InTurn, Invocation
from kdump_etl.decoders.formats.job_console.lines import Line
from kdump_etl.decoders.support.outcomes import Attempt

SIGNS = sign(r"Ran \d+ tests? in \d+\.\d{3}s", r"test\w* \(\w+(?:\.\w+)+\) \.\.\. ", r"\.test_\w+\)\r?\n.+ \.\.\. ")
OF_INTEREST = (
    r"(?:test|Test|Class|Module)\w* \([\w.<>]+\)|\w \(\w+\.[\w.<>]+\)"
    r"|(ok|OK|FAIL|ERROR|expected failure|unexpected success|KeyboardInterrupt)\s*$"
    r"|skipped ['\"]|Ran \d+ tests? in |(OK|FAILED) \(|NO TESTS RAN|Traceback \(most"
)

_NAME = r"(?<![\w.])(?P<name>[\w.]{1,400}) \((?P<place>\w[\w.<>]{0,600})\)"
_START = re.compile(rf"{_NAME}(?= \.\.\.|$)")
_SUBTEST = re.compile(rf"{_NAME} [\[(].* \.\.\. (?:(?P<word>FAIL|ERROR)$|skipped )")
_REPORT = re.compile(rf"(?<!\w)(?P<word>FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]+s\])?: {_NAME}")
_RESULT = re.compile(
    r"(?:(?P<word>ok|FAIL|ERROR|expected failure|unexpected success)(?: \((?P<seconds>\d{1,9}\.\d+)s\))?"
    r"|skipped (?P<quote>['\"])(?P<reason>.*)(?P=quote))$"
)
_RAN = re.compile(r"(?<!\w)Ran (\d{1,9}) tests? in \d+\.\d+s$")
_VERDICT = re.compile(r"(?<!\w)(?:OK|FAILED|NO TESTS RAN)(?: \((?P<counts>[a-z ]+=\d[\w ,=]*)\))?$")
_FIXTURE = re.compile(r"(?:setUp|tearDown)(?:Class|Module)")
_TRACEBACK = "Traceback (most recent call last):"
#: As with pytest, an expected failure is a skip. An unexpected success fails the run.
_OUTCOMES = {
    "ok": "passed",
    "fail": "failed",
    "error": "error",
    "expected failure": "skipped",
    "unexpected success": "failed",
}
_TRACEBACK_LINES = 600


def _test_id(found: re.Match[str]) -> str | None:
    """Before Python 3.11 the brackets end at the class. None for other text of that shape."""
    name, place = found["name"], found["place"].removeprefix("__main__.")
    if place.startswith("unittest.loader."):
        return name  # A module that could not be imported.
    if place.endswith(f".{name}"):
        return place
    is_test = "." in found["place"] and (name.startswith("test") or name == "runTest")
    return f"{place}.{name}" if is_test or _FIXTURE.fullmatch(name) else None


class Reader(InTurn):
    runner = "unittest"

    def __init__(self) -> None:
        super().__init__()
        #: Each test that started, with the result that seems to be its own.
        self._started: dict[str, Attempt] = {}
        self._running: str | None = None
        self._reported: Attempt | None = None
        self._ran = 0

    def read(self, line: Line) -> None:
        text = line.text
        if (report := _REPORT.search(text)) and (test_id := _test_id(report)):
            invocation = self._current(line.line_no)
            invocation.begin_section(test_id, line.line_no)
            self._running, self._reported = None, Attempt(_OUTCOMES[report["word"].lower()], line.line_no)
            invocation.add_copy(test_id, self._reported)
        elif ran := _RAN.search(text):
            self._finish(line, int(ran[1]))
        elif not self._open and self._invocations and (verdict := _VERDICT.search(text)):
            self._count(verdict)
        elif self._reported and text.endswith(_TRACEBACK):
            lines = line.following(text.removesuffix(_TRACEBACK), _TRACEBACK_LINES)
            self._reported.message = next((text for text in lines if text[:1].strip()), None)
        elif (subtest := _SUBTEST.search(text)) and (test_id := _test_id(subtest)):
            if subtest["word"] or test_id not in self._started or not self._started[test_id].outcome:
                self._started[test_id] = Attempt(_OUTCOMES[(subtest["word"] or "ok").lower()], line.line_no)
        else:
            self._progress(line)

    def close(self, last_line: int) -> list[Invocation]:
        if invocation := self._open:
            invocation.begin_section(None, last_line + 1)
            invocation.ending = invocation.ending if self._started else None
            for test_id, result in self._started.items():
                if result.outcome:
                    invocation.add_copy(test_id, result)
                elif test_id not in invocation.results:
                    invocation.cut_short(test_id, result.line_no or last_line)
        return self._invocations

    def _progress(self, line: Line) -> None:
        """Before Python 3.11, a test with failed subtests leaves its line to the next test."""
        for start in _START.finditer(line.text):
            # The first line of a docstring stands between the name and the dots.
            has_dots = start.end() < len(line.text) or " ..." in "".join(line.following("", 1))
            if has_dots and (test_id := _test_id(start)):
                self._current(line.line_no).begin_section(test_id, line.line_no)
                self._started[test_id] = Attempt("", line.line_no)
                self._running, self._reported = test_id, None
        if self._running and (found := _RESULT.search(line.text)):
            self._current(line.line_no)
            result = self._started[self._running]
            result.outcome = _OUTCOMES[found["word"].lower()] if found["word"] else "skipped"
            result.message = found["reason"] or (found["word"] if " " in (found["word"] or "") else None)
            result.duration_s = float(found["seconds"]) if found["seconds"] else None
        elif self._open and line.text.endswith("KeyboardInterrupt"):
            self._open.ending, self._open.last_words = "cancelled", "KeyboardInterrupt"

    def _finish(self, line: Line, ran: int) -> None:
        """Totals that count fewer tests than started are a later program's: the one before it never ended."""
        started = [test_id for test_id in self._started if not _FIXTURE.fullmatch(test_id.rpartition(".")[2])]
        invocation = self._current(line.line_no)
        invocation.begin_section(None, line.line_no)
        invocation.ending, invocation.last_words, self._ran = "result", None, ran
        for test_id in started[: max(len(started) - ran, 0)]:
            result = self._started.pop(test_id)
            if result.outcome:
                invocation.add_copy(test_id, result)
            elif test_id not in invocation.results:
                invocation.ending = "no_result"
                invocation.cut_short(test_id, result.line_no or line.line_no)
        for test_id, result in self._started.items():
            if result.outcome != "skipped" and result.message != "unexpected success":
                result.outcome = "passed"
            invocation.add_copy(test_id, result)
        self._open, self._started, self._running, self._reported = None, {}, None, None

    def _count(self, verdict: re.Match[str]) -> None:
        invocation = self._invocations[-1]
        if invocation.ending == "result" and not invocation.last_words:
            counts = {name.strip(): int(count) for name, count in re.findall(r"([a-z ]+)=(\d{1,9})", verdict[0])}
            invocation.last_words = verdict[0]
            invocation.failed_count = sum(
                counts.get(name, 0) for name in ("failures", "errors", "unexpected successes")
            )
            invocation.passed_count = max(self._ran - sum(counts.values()), 0)
