"""CTest's console."""

import re
from itertools import takewhile

from kdump_etl.decoders.console_text.sifting import sign
from kdump_etl.decoders.formats.job_console.invocation import InTurn, Invocation
from kdump_etl.decoders.formats.job_console.lines import Line
from kdump_etl.decoders.support.outcomes import Attempt, ctest_reason

SIGNS = sign(r"Test project (?:/|\w:)", r"% tests passed.+out of \d", r"Test #\d+: .+(?:Passed|\*\*\*)")
OF_INTEREST = (
    r"Test project |Start +\d+: |Test +#\d+: |% tests passed|No tests were found"
    r"|Unable to find (?:executable|required file)|Failed test dependencies"
)

_PROJECT = re.compile(r"(?<!\w)Test project (?:/|\w:)")
_START = re.compile(r"(?<!\w)Start +(?P<number>\d{1,9}): (?P<test>.+?)(?: \(run \d+/\d+\))?$")
_RESULT = re.compile(
    r"Test +#(?P<number>\d{1,9}): (?P<test>.{1,1000}?) \.+ *"
    r"(?P<result>Passed|[\w ]{0,60}\*\*\*.{0,300}?) *+(?:(?P<seconds>\d{1,9}\.\d+) sec)?$"
)
_TOTALS = re.compile(r"\d+% tests passed(?:, (?P<failed>\d{1,9}) tests? failed)? out of \d+|No tests were found!!!")
_NOT_RUN = re.compile(r"(?:Unable to find (?:executable|required file)|Failed test dependencies): .*")
_OUTPUT_LINES = 200


def _outcome(result: str) -> str:
    if result == "Passed":
        return "passed"
    if "***Skipped" in result or "(Disabled)" in result:
        return "skipped"
    return "timeout" if "***Timeout" in result else "error" if "***Not Run" in result else "failed"


class Reader(InTurn):
    runner = "ctest"

    def __init__(self) -> None:
        super().__init__()
        #: By CTest's number: the name, and the line on which it started.
        self._running: dict[str, tuple[str, int]] = {}
        self._prefix = ""
        self._why_not_run: str | None = None

    def read(self, line: Line) -> None:
        if "#" in line.text and (result := _RESULT.search(line.text)):
            self._result(line, result)
        elif project := _PROJECT.search(line.text):
            self._stop(line.line_no)
            self._current(line.line_no)
            self._prefix = line.text[: project.start()]
        elif not self._open:
            return
        elif start := _START.search(line.text):
            self._running[start["number"]] = start["test"], line.line_no
            # While several tests run, only the output that follows a result is one test's.
            self._current(line.line_no).begin_section(start["test"] if len(self._running) == 1 else None, line.line_no)
        elif totals := _TOTALS.search(line.text):
            invocation = self._current(line.line_no)
            invocation.ending, invocation.last_words = "result", totals[0]
            invocation.failed_count = int(totals["failed"] or 0)
            self._running.clear()
            self._stop(line.line_no)
        elif cause := _NOT_RUN.search(line.text):
            self._why_not_run = cause[0]

    def close(self, last_line: int) -> list[Invocation]:
        self._stop(last_line + 1)
        return self._invocations

    def _stop(self, line_no: int) -> None:
        if self._open:
            self._open.begin_section(None, line_no)
            for test_id, started in self._running.values():
                self._open.cut_short(test_id, started)
        self._open, self._running = None, {}

    def _result(self, line: Line, found: re.Match[str]) -> None:
        """Under `--repeat` a test has several results, and the last is CTest's verdict."""
        invocation, test_id, outcome = self._current(line.line_no), found["test"], _outcome(found["result"])
        invocation.begin_section(test_id, line.line_no)
        _, line_no = self._running.pop(found["number"], (test_id, line.line_no))
        message = None
        if outcome == "error":
            message, self._why_not_run = self._why_not_run or "Not Run", None
        elif outcome in ("failed", "timeout"):
            output = takewhile(
                lambda text: not re.search(OF_INTEREST, text), line.following(self._prefix, _OUTPUT_LINES)
            )
            message = ctest_reason(" ".join(found["result"].replace("*", " ").split()), "\n".join(output))
        duration_s = float(found["seconds"]) if found["seconds"] else None
        invocation.results.setdefault(test_id, []).append(Attempt(outcome, line_no, duration_s, message))
