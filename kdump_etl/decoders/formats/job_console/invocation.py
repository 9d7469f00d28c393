"""One start of a test runner, in the terms that all runners share."""

from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate
from typing import ClassVar

from kdump_etl.decoders.support.outcomes import Attempt, worst

CUT_SHORT = "the session ended during this test"


@dataclass
class Invocation:
    runner: str
    #: The first and the last line that are the runner's own.
    first_line: int
    last_line: int
    #: In a console that several ranks share, the one that ran it.
    writer: str = ""
    #: `result`, `cancelled` or `no_result`, as in `console_ends`. None for an excerpt.
    ending: str | None = "no_result"
    last_words: str | None = None
    running_test: str | None = None
    #: What the totals say.
    passed_count: int = 0
    failed_count: int = 0
    results: dict[str, list[Attempt]] = field(default_factory=dict)
    #: A test, and the first and last line of a stretch that is about it.
    sections: list[tuple[str, int, int]] = field(default_factory=list)
    _open_section: tuple[str, int] | None = None

    def add_copy(self, test_id: str, result: Attempt) -> None:
        """Ranks and repetitions run one test several times. None is a retry, so the worst result stands."""
        self.results[test_id] = [worst([*self.results.get(test_id, ()), result])]

    def begin_section(self, test_id: str | None, line_no: int) -> None:
        """From this line on, the console is about this test, or none."""
        if self._open_section:
            self.sections.append((*self._open_section, line_no - 1))
        self._open_section = (test_id, line_no) if test_id else None

    def cut_short(self, test_id: str, line_no: int) -> None:
        self.running_test = test_id
        self.add_copy(test_id, Attempt("error", line_no, message=CUT_SHORT, is_cut_short=True))


class InTurn:
    """Follows a runner whose invocations come one after another, so that at most one is open."""

    runner: ClassVar[str]

    def __init__(self) -> None:
        self._invocations: list[Invocation] = []
        self._open: Invocation | None = None
        self.own_line_count = 0

    def _current(self, line_no: int) -> Invocation:
        """The invocation that has this line of its own. The line starts one if none is open."""
        if not self._open:
            self._open = Invocation(self.runner, line_no, line_no)
            self._invocations.append(self._open)
        self._open.last_line = line_no
        self.own_line_count += 1
        return self._open


class Spans:
    """The lines over which some invocations ran."""

    def __init__(self, invocations: list[Invocation]) -> None:
        ordered = sorted(invocations, key=lambda invocation: invocation.first_line)
        self._starts = [invocation.first_line for invocation in ordered]
        self._ends = list(accumulate((invocation.last_line for invocation in ordered), max))

    def enclose(self, first_line: int, last_line: int) -> bool:
        started = bisect_right(self._starts, first_line - 1)
        return bool(started) and last_line < self._ends[started - 1]


def outermost(invocations: list[Invocation]) -> list[Invocation]:
    """In order, without those that are another runner's test.

    CTest and pytest show a test's output only when it fails, so the tests in it would come and go.
    """
    around = {
        runner: Spans([other for other in invocations if other.runner not in (runner, "gtest") and other.ending])
        for runner in {invocation.runner for invocation in invocations}
    }
    kept = (found for found in invocations if not around[found.runner].enclose(found.first_line, found.last_line))
    return sorted(kept, key=lambda invocation: invocation.first_line)
