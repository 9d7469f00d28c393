"""Follows a console line by line, through any number of sessions and ranks."""

import re
from collections import defaultdict
from functools import cached_property, lru_cache

from kdump_etl.decoders.console_text.writers import PREFIX, stretches
from kdump_etl.decoders.formats.job_console.invocation import Invocation
from kdump_etl.decoders.formats.job_console.lines import Line
from kdump_etl.decoders.formats.job_console.pytest import wording
from kdump_etl.decoders.formats.job_console.pytest.session import Section, Session, Test
from kdump_etl.decoders.support.outcomes import is_worse

#: The parts that hold a report per test, and the outcome that such a report means.
_REPORTS = {"FAILURES": "failed", "ERRORS": "error", "PASSES": "passed", "XFAILURES": "skipped", "XPASSES": "passed"}
_SUMMARY = "short test summary info"
_PARTS = re.compile(rf"{'|'.join(_REPORTS)}|RERUNS|{_SUMMARY}|(?:rerun test|warnings) summary.*|slowest .*durations")
_PREFIX_CHARS = 300
#: What a result or a duration of a test that is already known counts against the limit on lines: little of it is kept.
_FURTHER_LINE = 0.25
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_OUTCOME_WORD = re.compile("|".join(wording.OUTCOMES))


class _Prefix:
    """What a text before pytest's own words tells, whatever its digits are."""

    def __init__(self, masked: bytes) -> None:
        self._text = masked.decode()

    @cached_property
    def shape(self) -> str:
        """What the prefixes of one writer's lines have in common."""
        return re.sub(r"[\d\s]+", "", self._text)

    @cached_property
    def names_writer(self) -> bool:
        return bool(_writer_in(self._text))

    @cached_property
    def is_known(self) -> bool:
        """It is all a prefix of CI or of a launcher."""
        return bool(PREFIX.fullmatch(self._text)) and "E   " not in self._text

    @cached_property
    def tells_of_test(self) -> bool:
        """It ends in a result or a duration, so a test's id after it starts no test."""
        return bool(wording.VERDICT.search(self._text) or wording.DURATION.search(self._text))


_seen_prefix = lru_cache(1024)(_Prefix)


def _prefix(text: str) -> _Prefix:
    return _seen_prefix(text.encode().translate(_ZEROS))


def _writer_in(prefix: str) -> str:
    *_, (_, _, writer) = stretches(prefix[:_PREFIX_CHARS])
    return writer


class Reader:
    """Takes the lines that may be pytest's."""

    def __init__(self) -> None:
        self._sessions: dict[str, Session] = {}
        self._writer = ""
        self._invocations: list[Invocation] = []
        self._unfinished: defaultdict[str, list[Invocation]] = defaultdict(list)
        #: The prefixes seen before lines that can only be pytest's.
        self._shapes = {""}
        self._section: Section | None = None
        self._line_no = 0
        self.own_line_count = 0.0

    def read(self, line: Line) -> None:
        self._line_no, text = line.line_no, line.text
        if self._usual_result(text):
            return
        if text[-1:] in "=_+!" and (banner := wording.BANNER.search(text)) and self._banner(text, banner):
            self._mark()
        elif not (".py::" in text and (node := wording.NODE.search(text)) and self._named_test(text, node)):
            self._other(text)

    def close(self, last_line: int) -> list[Invocation]:
        self._line_no = last_line + 1
        for writer in list(self._sessions):
            self._finish(writer)
        return self._invocations

    def _usual_result(self, text: str) -> bool:
        """A short way to what `_named_test` does with a new test that has its result on the same line."""
        at = text.find(".py::")
        start = text.rfind(" ", 0, at) + 1
        if at < 0 or start > _PREFIX_CHARS or not (found := wording.USUAL_RESULT.match(text, start)):
            return False
        test_id, word, reason = found.groups()
        prefix = _prefix(text[:start])
        writer = _writer_in(text[:start]) if prefix.names_writer else ""
        session = self._sessions.get(writer)
        if not session or session.part or session.is_parallel or prefix.tells_of_test or test_id in session.tests:
            return False
        test = Test(test_id, self._line_no, wording.OUTCOMES[word], reason or None)
        session.current = session.tests[test_id] = test
        session.is_running, self._writer = True, writer
        self._shapes.add(prefix.shape)
        self._begin_section(session, Section(self._line_no, test))
        self._mark()
        return True

    def _mark(self, weight: float = 1) -> None:
        """The line is the current session's own."""
        session = self._sessions[self._writer]
        self.own_line_count += weight
        session.first_line, session.last_line = session.first_line or self._line_no, self._line_no

    def _session(self, prefix: str, *, may_start: bool = False) -> Session:
        """The session of the rank that the prefix names. A test's subprocesses have prefixes, but no session."""
        writer = _writer_in(prefix) if _prefix(prefix[:_PREFIX_CHARS]).names_writer else ""
        if may_start or writer in self._sessions:
            self._writer = writer
        return self._sessions.get(self._writer) or self._sessions.setdefault(self._writer, Session())

    def _finish(self, writer: str) -> None:
        session = self._sessions.pop(writer)
        if session.sections and session.sections[-1] is self._section:
            self._begin_section(session, None)
        invocation = session.invocation(writer)
        # A test may start pytest itself, and ranks may print with no prefix. Totals with no banner end the outer one.
        if session.totals and not session.has_banner and self._unfinished[writer]:
            outer = self._unfinished[writer].pop()
            outer.ending, outer.running_test = invocation.ending, None
        elif session.has_banner and not session.totals:
            self._unfinished[writer].append(invocation)
        self._invocations.append(invocation)

    def _begin_section(self, session: Session, section: Section | None) -> None:
        if self._section:
            self._section.last_line = self._line_no - 1
        self._section = section
        if section:
            session.sections.append(section)

    def _banner(self, line: str, banner: re.Match[str]) -> bool:
        """A title between rules. Tests print such lines too, so only pytest's own titles count."""
        prefix, (rule, title) = line[: banner.start()], banner.groups()
        if rule == "=" and title == "test session starts":
            self._shapes.add(_prefix(prefix).shape)
            self._session(prefix, may_start=True)
            self._finish(self._writer)
            session = self._session(prefix)
            session.is_running = session.has_banner = True
            return True
        session = self._session(prefix)
        if rule == "=" and _PARTS.fullmatch(title):
            self._shapes.add(_prefix(prefix).shape)
            session.part, session.is_running = title, True
            self._begin_section(session, None)
        elif rule == "_" and (session.part in _REPORTS or session.part == "RERUNS"):
            heading = wording.HEADING.match(title)
            if heading and self._is_prefix(prefix):
                section = Section(self._line_no, heading=heading["name"], outcome=_REPORTS.get(session.part))
                # xdist heads the report of a crashed worker with the module alone.
                is_of_test = heading["module"] or not title.endswith(".py")
                self._begin_section(session, section if is_of_test else None)
        elif rule == "!" and re.search("Interrupt|Exit", title):
            session.interruption = title
        else:
            return False
        return True

    def _is_prefix(self, text: str) -> bool:
        prefix = _prefix(text)
        return prefix.is_known or prefix.shape in self._shapes

    def _named_test(self, line: str, node: re.Match[str]) -> bool:
        """A line with a test id in it. Return whether pytest wrote it."""
        before = line[: node.start()]
        if len(before) > _PREFIX_CHARS:
            return False
        verdict = duration = None
        if _prefix(before).tells_of_test:
            verdict, duration = wording.VERDICT.search(before), wording.DURATION.search(before)
        prefix = before[: found.start()] if (found := verdict or duration) else before
        session = self._session(prefix)
        if session.part in _REPORTS:
            return False
        test_id, rest = wording.split_id(line, node, session.tests)
        test_count = len(session.tests)
        if verdict:
            self._verdict(session, verdict, line[node.start() :], test_id)
        elif duration:
            # A list of the slowest few has a test's setup on some nights only.
            if duration[2] == "call" or not re.search(r"slowest [1-9]", session.part):
                session.test(test_id, self._line_no).took(duration[2], float(duration[1]))
        elif session.is_parallel and not session.part and self._is_prefix(prefix):
            # xdist announces a test on a line of its own, and keeps its output back.
            session.test(test_id + rest if rest.endswith("]") else test_id, self._line_no)
        elif not session.part and (wording.RESULT.match(rest) or self._is_prefix(prefix)):
            self._start(prefix, test_id, rest)
        else:
            return False
        is_further = found and len(session.tests) == test_count and "RERUN" not in before
        self._mark(_FURTHER_LINE if is_further else 1)
        return True

    def _verdict(self, session: Session, verdict: re.Match[str], text: str, test_id: str) -> None:
        """A result before its test's id: xdist's progress, or a summary."""
        outcome = wording.OUTCOMES.get(verdict["word"], "failed")
        if verdict["worker"]:
            session.is_running = session.is_parallel = True
            test = session.test(text if text.endswith("]") else test_id, self._line_no)
            if not (session.runs_copies and test.outcome and is_worse(test.outcome, outcome)):
                test.settle(outcome, self._line_no)
        elif outcome != "rerun" and (session.part or not session.current):
            if not text[len(test_id) :].startswith(" - ") and (whole := re.match(r"(.*?\])(?: - |$)", text)):
                test_id = whole[1] if "[" in test_id else test_id
            test = session.test(test_id, self._line_no)
            test.settle(outcome, self._line_no, text[len(test_id) + 3 :] or None)
            test.is_reported = True

    def _start(self, prefix: str, test_id: str, rest: str) -> None:
        session = self._session(prefix, may_start=True)
        test = session.test(test_id, self._line_no)
        if test.guess == "rerun":
            test.settle("rerun", self._line_no - 1)
        if test is not session.current:
            self._begin_section(session, Section(self._line_no, test))
        session.current = test
        if wording.RESULT.match(rest):
            self._shapes.add(_prefix(prefix).shape)
        self._progress(session, rest.lstrip())

    def _other(self, line: str) -> None:
        session = self._session(line)
        totals = " in " in line and wording.TOTALS.search(line)
        if totals and self._is_prefix(re.sub("=+ $", "", line[: totals.start()])):
            session.totals = totals[0]
            self._mark()
            self._finish(self._writer)
        elif (crash := wording.INTERNAL_ERROR.search(line)) and session.part not in _REPORTS:
            session.interruption = crash[0]
        elif session.part in _REPORTS:
            if self._section and not self._section.exception and (exception := wording.EXCEPTION.search(line)):
                self._section.exception = exception[1]
        elif session.part == _SUMMARY:
            if module := wording.UNCOLLECTED.search(line):
                session.test(module[1], self._line_no).settle("error", self._line_no, module[2])
        elif wording.XDIST.search(line):
            session.is_parallel = True
            session.runs_copies |= "EachScheduling" in line
        elif not session.part and not session.is_parallel:
            self._progress(session, self._without_prefix(line))

    def _without_prefix(self, line: str) -> str:
        word = _OUTCOME_WORD.search(line)
        return line[word.start() :] if word and self._is_prefix(line[: word.start()]) else line

    def _progress(self, session: Session, text: str) -> None:
        """What follows a test's id, on its line or a later one. The last result counts: the test may print one too."""
        if not (test := session.current):
            return
        if result := wording.RESULT.match(text):
            session.is_running, test.guess = True, None
            self.own_line_count += result[1] == "RERUN"
            if result[1] == "PASSED":
                test.outcome = None  # An error in teardown comes after the pass, so one before it was printed.
            test.settle(wording.OUTCOMES[result[1]], self._line_no, result[2])
        elif "+ Timeout +" in text:
            test.timed_out = True
        elif result := wording.RESULT_IN_OUTPUT.search(text):
            test.guess = wording.OUTCOMES[result[1] or result[2]]
