"""What the elements of one `testsuite` mean together. Each runner has cases in which they do not say it plainly."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from kdump_etl.decoders.support.outcomes import MESSAGE_CHARS, Attempt, ctest_reason, gtest_reason, suite_failure, worst

#: CTest writes these as skips, and fails the run for them.
_CTEST_ERRORS = ("Unable to find executable", "Fixture dependency failed", "Required Files Missing")
#: Of a test's attributes, only these are held until its suite ends.
_NEEDED_LATER = ("status", "timestamp")
_OUTPUT_CHARS = 20_000


class Element(NamedTuple):
    """One `testcase`."""

    test_id: str
    attributes: dict[str, str]
    result: Attempt
    #: Surefire's earlier attempts.
    retries: list[Attempt]


def _is_epoch(attributes: dict[str, str]) -> bool:
    return attributes.get("timestamp", "").startswith(("1970-01-01", "1969-12-31"))


@dataclass
class Suite:
    attributes: dict[str, str]
    #: GoogleTest 1.18 puts the result of the suite's set-up or tear-down in a `testcase` with no name.
    own_verdict: Attempt | None = None
    _elements: list[Element] = field(default_factory=list)
    _last_results: dict[str, Attempt] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")

    def add(self, element: Element, output: str) -> None:
        result, status = element.result, element.attributes.get("status")
        earlier = self._last_results.get(element.test_id)
        if earlier and earlier.outcome != "passed" and (result.message or "").startswith("failed on teardown"):
            return  # pytest gives a test that fails, and then fails to clean up, two elements.
        if status == "notrun" and (result.message or "").startswith(_CTEST_ERRORS):
            result.outcome = "error"
        elif status == "fail" and element.attributes.get("classname") == element.attributes["name"]:
            said = "" if result.message == output.strip() else result.message
            result.message = ctest_reason(said or "Failed", output[:_OUTPUT_CHARS])
        elif status == "run" and result.message:
            result.message = gtest_reason(result.message)
        for attempt in (result, *element.retries):
            attempt.message = attempt.message and attempt.message.strip()[:MESSAGE_CHARS]
        needed = {name: value[:20] for name, value in element.attributes.items() if name in _NEEDED_LATER}
        self._elements.append(element._replace(attributes=needed))
        self._last_results[element.test_id] = result

    def attempts(self) -> dict[str, list[Attempt]]:
        self._apply_own_failure()
        tests: defaultdict[str, list[Attempt]] = defaultdict(list)
        for element in self._elements:
            tests[element.test_id] += [*element.retries, element.result]
        if self.name == "pytest" and self._holds_copies(tests):
            return {test_id: [worst(copies)] for test_id, copies in tests.items()}
        if self.name == "pytest":
            # pytest-rerunfailures leaves an empty element for each attempt that failed.
            for attempt in (attempt for attempts in tests.values() for attempt in attempts[:-1]):
                attempt.outcome = "failed" if attempt.outcome == "passed" else attempt.outcome
        return tests

    def _holds_copies(self, tests: dict[str, list[Attempt]]) -> bool:
        """Under xdist's `--dist each` tests repeat, and the suite counts each copy. It counts no rerun."""
        stated = self.attributes.get("tests", "")[:9]
        counts_all = stated.isdecimal() and int(stated) >= len(self._elements)
        return counts_all and 2 * sum(len(attempts) > 1 for attempts in tests.values()) > len(tests)

    def _apply_own_failure(self) -> None:
        """After GoogleTest's `SetUpTestSuite` fails, the tests are skips that never started: their time is 1970."""
        own = self.own_verdict
        if own and own.outcome == "skipped":
            return
        reason = gtest_reason(own.message or "") if own else None
        enabled = [element for element in self._elements if element.attributes.get("status") == "run"]
        never_started = all(found.result.outcome == "skipped" and _is_epoch(found.attributes) for found in enabled)
        if enabled and never_started and (own or not _is_epoch(self.attributes)):
            for element in enabled:
                element.result.outcome, element.result.message = "error", suite_failure("SetUpTestSuite", reason)
        elif own:
            failure = Attempt("error", own.line_no, message=suite_failure("TearDownTestSuite", reason))
            self._elements.append(Element(f"{self.name}.TearDownTestSuite", {}, failure, []))
