"""JUnit XML, as pytest, GoogleTest, CTest, Maven Surefire and their imitators write it."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, repeat
from xml.parsers import expat

from kdump_etl.decoders.formats import console
from kdump_etl.decoders.formats.console.embedded import read_captured
from kdump_etl.decoders.formats.environment import note_property
from kdump_etl.decoders.formats.junit.suite import Element, Suite
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.limits import check_count
from kdump_etl.decoders.support.metrics import Property, write_properties
from kdump_etl.decoders.support.outcomes import Attempt, outcome_named, report_unknown, write_tests
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.recoding import recoded
from kdump_etl.facts import without_dates
from kdump_etl.problems import MALFORMED, TRUNCATED
from kdump_etl.tables.outcomes import CONSOLE_ENDS, TEST_SECTIONS

_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?P<xml>(?:<\?[^>]*+>\s*+|<!--.*?-->\s*+)*+)<(?:!DOCTYPE\s+)?test(?:suites?|run)[\s>/\[]",
    re.S,
)
_CASE_OR_SUITE = re.compile(rb"<test(?:case|suite)[\s/>]")
# XML forbids these even as references, yet runners copy them from a test's output.
_CONTROLS = bytes.maketrans(bytes(set(range(32)) - set(b"\t\n\r")), b" " * 29)
_CONTROL_REFERENCE = re.compile(rb"&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01])|x0*(?:[0-8bcef]|1[\da-f]));", re.IGNORECASE)
_ENCODING = re.compile(rb"\s*<\?xml[^>]*encoding=[\"'](?!utf-?(?:8|16|32))([\w-]+)", re.IGNORECASE)
_CHUNK_BYTES = 1 << 20
_TEXT_CHARS = 4 << 20
_ELEMENTS_PER_RECORD = 4
#: The parser holds a tag or a comment until it ends.
_TAG_BYTES = 64 << 20
_VERDICTS = {"failure": "failed", "error": "error", "skipped": "skipped"}
#: Surefire's further attempts: those of a test that passed in the end, and those of one that never did.
_RETRIES = {"flakyFailure": "failed", "flakyError": "error", "rerunFailure": "failed", "rerunError": "error"}
#: Values of `status` and `result` that only say that the test ran.
_RAN = ("", "run", "completed", "done", "finished", "executed")
_RETRY_LABEL = re.compile(r"(?i)(?<![a-z])(?:retry|rerun|attempt)[-_ #]*\d*(?![a-z])")
_PYTEST_MODULE = re.compile(r"(?:^|\.)(?:test_\w*|\w+_test)(?:\.|$)")


class _Refused(Exception):
    """The document is one that we will not read."""


@dataclass
class _Case:
    """A `testcase` element, as far as it has been read."""

    attributes: dict[str, str]
    line_no: int
    verdicts: list[Attempt] = field(default_factory=list)
    retries: list[Attempt] = field(default_factory=list)
    #: The text of each child, with the line on which it starts.
    texts: list[tuple[int, list[str]]] = field(default_factory=list)
    text_chars: int = 0
    properties: list[Property] = field(default_factory=list)


def _seconds(text: str | None) -> float | None:
    """Java writes the number in its locale, with thousands marked: `1,234.5` or `0,25`."""
    text = (text or "").strip().removesuffix("s")
    try:
        seconds = float(text.replace(",", "" if "." in text else "."))
    except ValueError:
        return None
    return seconds if 0 <= seconds < float("inf") else None


def _test_id(attributes: dict[str, str], suite: str) -> str:
    """For pytest, the node id that its console shows: its report has dots for both `/` and `::`."""
    name, scope = attributes.get("name", "").strip(), attributes.get("classname", "").strip()
    if "::" in name.partition("[")[0] or (scope == name and suite != "pytest"):
        return name
    if scope.endswith(".py") or "::" in scope:
        return f"{scope}::{name}"
    if not scope:
        is_module = suite == "pytest" and _PYTEST_MODULE.search(name) and re.fullmatch(r"\w+(?:\.\w+)+", name)
        return name.replace(".", "/") + ".py" if is_module else name
    parts = scope.split(".")
    classes = next((index for index, part in enumerate(reversed(parts)) if not part[:1].isupper()), len(parts))
    if classes == len(parts) or not (suite == "pytest" or (_PYTEST_MODULE.search(scope) and name.startswith("test"))):
        return f"{scope}.{name}"
    module = len(parts) - classes
    return "::".join(("/".join(parts[:module]) + ".py", *parts[module:], name))


def _suite_name(name: str) -> str:
    """Less what tells a further attempt at the suite from the first."""
    return _RETRY_LABEL.sub("", without_dates(name)).strip("-_. ()[]")


class _Report:
    """Follows the parser's events, and gathers each test's attempts."""

    def __init__(self, out: Output) -> None:
        #: By test id and suite.
        self.tests: defaultdict[tuple[str, str], list[Attempt]] = defaultdict(list)
        self.start_times: list[datetime] = []
        self._out = out
        #: pytest leaves a bare element for the test in which it was interrupted.
        self.interrupted_line: int | None = None
        self._suite = Suite({})
        self._case: _Case | None = None
        self._suite_properties: list[Property] = []
        self._in_child = False
        self._described: Attempt | None = None
        self._sections_end = 0
        self._lines_before = self._test_count = self._element_count = 0

    def parser(self, first_line: int) -> expat.XMLParserType:
        """A parser for the document from this line on."""
        self._case, self._lines_before = None, first_line - 1
        parser = self._parser = expat.ParserCreate("UTF-8")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = self._refuse_entity
        return parser

    @property
    def line_no(self) -> int:
        return self._lines_before + self._parser.CurrentLineNumber

    def check_size(self) -> None:
        check_count(self._test_count, "tests", self._out.options)
        check_count(self._element_count, "XML elements", self._out.options, _ELEMENTS_PER_RECORD)

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise _Refused(
            f"the report declares the XML entity {name!r:.40}; kdump does not expand entities, because that is not safe"
        )

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._element_count, self._test_count = self._element_count + 1, self._test_count + (tag == "testcase")
        if tag in ("testsuite", "testsuites"):
            with suppress(ValueError):
                self.start_times.append(datetime.fromisoformat(attributes.get("timestamp", "")))
        if tag == "testcase":
            self._case, self._in_child = _Case(attributes, self.line_no), False
        elif tag == "testsuite":
            self.close_suite()
            self._suite = Suite(attributes)
            note_property(self._out, "hostname", attributes.get("hostname", ""), self.line_no)
        elif tag == "property":
            stated = (attributes.get("name", ""), attributes.get("value", ""), self.line_no)
            note_property(self._out, *stated)
            if self._case:
                self._case.properties.append(stated)
            elif "." not in stated[0]:  # Surefire lists all of Java's system properties.
                self._suite_properties.append(stated)
        elif case := self._case:
            self._in_child, self._described = True, None
            case.texts.append((self.line_no, []))
            if outcome := _VERDICTS.get(tag) or _RETRIES.get(tag):
                if outcome != "skipped" and re.search(r"(?i)^timeout$|TestTimedOut", attributes.get("type", "")):
                    outcome = "timeout"
                duration_s = _seconds(attributes.get("time"))
                self._described = Attempt(outcome, self.line_no, duration_s, attributes.get("message"))
                (case.verdicts if tag in _VERDICTS else case.retries).append(self._described)

    def _text(self, text: str) -> None:
        if (case := self._case) and self._in_child and case.text_chars < _TEXT_CHARS:
            case.text_chars += len(text)
            case.texts[-1][1].append(text)
            if self._described and not self._described.message:
                self._described.message = text.strip()

    def _end(self, tag: str) -> None:
        self._in_child = False
        if tag == "testcase" and (case := self._case):
            self._case = None
            if case.attributes.get("name", "").strip():
                test_id = _test_id(case.attributes, self._suite.name)
                self._add(test_id, case)
                if case.properties:
                    write_properties(self._out, test_id, case.properties)
                self._read_faults(test_id, case)
            elif case.verdicts:
                self._suite.own_verdict = case.verdicts[0]
            elif case.attributes.keys() - {"time"}:
                self._out.problem(MALFORMED, "the testcase has no name", line_no=case.line_no)
            else:
                self.interrupted_line = case.line_no
        elif tag == "testsuite":
            self.close_suite()

    def close_suite(self) -> None:
        suite, self._suite = self._suite, Suite(self._suite.attributes)
        write_properties(self._out, _suite_name(suite.name), self._suite_properties)
        self._suite_properties = []
        for test_id, attempts in suite.attempts().items():
            self.tests[test_id, _suite_name(suite.name)] += attempts

    def _add(self, test_id: str, case: _Case) -> None:
        stated = [case.attributes.get(name, "").strip().lower() for name in ("result", "status")]
        word = next((word for word in stated if word not in _RAN), "passed")
        if case.verdicts:
            result = min(case.verdicts, key=lambda verdict: verdict.outcome == "skipped")
            result.outcome = "timeout" if outcome_named(word) == "timeout" else result.outcome
        elif outcome := outcome_named(word):
            result = Attempt(outcome, None)
        else:
            report_unknown(self._out, test_id, word, case.line_no)
            return
        result.line_no, result.duration_s = case.line_no, _seconds(case.attributes.get("time"))
        output = "".join(piece for _, pieces in case.texts for piece in pieces)
        self._suite.add(Element(test_id, case.attributes, result, case.retries), output)

    def _read_faults(self, test_id: str, case: _Case) -> None:
        """A run may keep nothing but this report, and an exception's text then holds the only record of a failure."""
        texts = [(line_no, "".join(pieces)) for line_no, pieces in case.texts]
        has_failed = any(verdict.outcome != "skipped" for verdict in case.verdicts)
        texts = [it for it in texts if (has_failed and it[1].strip()) or console.has_signs(Source("", it[1].encode()))]
        for line_no, text in texts:
            # Line ends that are written as references do not count as lines of the file.
            read_captured(text, chain(range(line_no, self.line_no), repeat(self.line_no)), test_id, self._out)
        if texts and (first_line := max(texts[0][0], self._sections_end + 1)) <= self.line_no:
            self._sections_end = self.line_no
            self._out.row(TEST_SECTIONS, test_id=test_id, first_line=first_line, last_line=self.line_no)


def _legal(chunk: bytes) -> bytes:
    """The same number of bytes, with spaces for the characters that XML does not allow."""
    return _CONTROL_REFERENCE.sub(lambda found: b" " * len(found[0]), chunk.translate(_CONTROLS))


def _parse(source: Source, out: Output, report: _Report, start: int, line_no: int, opening: bytes) -> int | None:
    """Read from `start`. After damage, return the offset from which to look for the next test."""
    parser, end = report.parser(line_no), start
    try:
        parser.Parse(opening)
        while end < len(source.data):
            # Small steps at first, since damage may follow damage.
            least = end + min(_CHUNK_BYTES, 4096 + end - start)
            chunk = source.data[end : source.data.find(b">", least, least + _CHUNK_BYTES) + 1 or least + _CHUNK_BYTES]
            end += len(chunk)
            parser.Parse(_legal(chunk))
            source.let_go()
            report.check_size()
            if end - start - parser.CurrentByteIndex > _TAG_BYTES:
                raise _Refused(f"an XML tag or comment has more than {_TAG_BYTES:,} bytes; kdump stopped reading there")
    except expat.ExpatError as error:
        offset = max(start + parser.ErrorByteIndex - len(opening), start + 1)
        if not (opening and source.data[offset - 2 : offset + 9] == b"</testsuite"):
            is_next_report = error.code == expat.errors.codes[expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT]
            if not is_next_report:
                out.problem(MALFORMED, f"the XML is broken: {expat.ErrorString(error.code)}", line_no=report.line_no)
        return offset
    except _Refused as error:
        out.problem(MALFORMED, str(error), line_no=report.line_no)
        return None
    try:
        parser.Parse(b"", True)
    except expat.ExpatError:
        out.problem(TRUNCATED, "the XML ends before its elements are closed", line_no=report.line_no)
    return None


def _decode(source: Source, out: Output) -> None:
    encoding = declared[1].decode() if (declared := _ENCODING.match(source.head)) else "utf-8"
    try:
        source = recoded(source, encoding)
    except (LookupError, ValueError):
        out.problem(MALFORMED, f"the encoding {encoding!r} is unknown; save it as UTF-8", line_no=1)
        return
    report = _Report(out)
    found = _OPENING.match(source.head)
    start = found.start("xml") if found else 0
    line_no = 1 + source.head.count(b"\n", 0, start)
    damage = _parse(source, out, report, start, line_no, b"")
    while damage is not None and (element := _CASE_OR_SUITE.search(source.data, damage)):
        line_no += source.data[start : element.start()].count(b"\n")
        start = element.start()
        damage = _parse(source, out, report, start, line_no, b"<resumed>")
    report.close_suite()
    if report.interrupted_line:
        message = "the report has a test with no name and no result"
        out.row(CONSOLE_ENDS, line_no=report.interrupted_line, ending="no_result", said_by="pytest", message=message)
    # Namesakes in two suites are two tests. As attempts at one, a pass would hide the other's failure.
    suite_counts = Counter(test_id for test_id, suite in report.tests if suite)
    tests: defaultdict[str, list[Attempt]] = defaultdict(list)
    for (test_id, suite), attempts in report.tests.items():
        tests[f"{suite}::{test_id}" if suite and suite_counts[test_id] > 1 else test_id] += attempts
    write_tests(out, "junit", tests)
    # A runner with no clock writes 1970.
    if times := [time.isoformat() for time in report.start_times if 2000 < time.year < 3000]:
        out.fact("first_report_time", min(times))


DECODER = Decoder("junit", 18, lambda source: bool(_OPENING.match(source.head)), _decode)
