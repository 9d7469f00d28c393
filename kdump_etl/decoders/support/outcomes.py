"""What the formats of test results share: the words for outcomes, and the rows of `cases`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pyarrow as pa

from kdump_etl.decoders.support.cells import NARROW
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import Problem
from kdump_etl.tables.outcomes import CASES

UNKNOWN_OUTCOME = Problem(
    "unknown_outcome", "warning", "A test's result is a word that kdump does not know. The case gets no row."
)

_WORDS = {
    "passed": "pass passed passing ok success successful succeeded succ xpass xpassed 通过 成功",
    "failed": "fail failed failing failure nok notok ng mismatch 失败 不通过 未通过",
    "error": "error errored err crash crashed abort aborted exception broken 错误 异常",
    "skipped": "skip skipped xfail xfailed disabled ignored notrun notexecuted suppressed 跳过 未执行",
    "timeout": "timeout timedout 超时",
}
_OUTCOMES = {word: outcome for outcome, words in _WORDS.items() for word in words.split()}
_NEGATIONS = {"no", "not", "non", "without", "expected", "known", "0"}
#: The runner's own limit. A kernel's `timeout or trap error` is a failure like any other.
_TIMED_OUT = re.compile(r"\s*(?:Failed: )?(?:test |test ?case |case )?timed?[ -]?out\b(?! or trap)", re.IGNORECASE)
MESSAGE_CHARS = 2000
FAILURES = ("timeout", "error", "failed")
_WORST_FIRST = (*FAILURES, "rerun", "passed", "skipped")
_GTEST_PLACE = re.compile(r"(?m)^(?:\S+:\d+|unknown file)(?:: Failure)?\n")
_TELLING = re.compile(
    r"(?im)^(?!.*\[ *(?:RUN|OK|FAILED|PASSED) *\]).*(?:error|fail|assert|exception|differ|mismatch).*"
)


@dataclass(slots=True)
class Attempt:
    """One execution of a test."""

    outcome: str
    line_no: int | None
    duration_s: float | None = None
    message: str | None = None
    is_cut_short: bool = False


def is_worse(outcome: str, other: str) -> bool:
    return _WORST_FIRST.index(outcome) < _WORST_FIRST.index(other)


def worst(copies: Iterable[Attempt]) -> Attempt:
    """Of results that are no retries of each other. A test that was skipped on one card has passed on the other."""
    return min(copies, key=lambda copy: _WORST_FIRST.index(copy.outcome))


def gtest_reason(text: str) -> str:
    """A GoogleTest message on one line, less its place in the source, which moves with every edit."""
    messages = _GTEST_PLACE.split(text.strip() + "\n")
    return " ".join(next(filter(None, messages), "").split())


def suite_failure(stage: str, reason: str | None) -> str:
    return f"{stage} failed: {reason}" if reason else f"{stage} failed"


def ctest_reason(result: str, output: str) -> str:
    """CTest says only that a test failed. Why is in the test's output, if anywhere."""
    if place := _GTEST_PLACE.search(output):
        reason = gtest_reason(output[place.start() :].partition("\n[")[0])
    else:
        telling = _TELLING.search(output)
        reason = telling[0].strip() if telling else output.strip().rpartition("\n")[2]
    return ": ".join(filter(None, (result, reason)))


def outcome_named(word: str) -> str | None:
    return _OUTCOMES.get(re.sub(r"[\W_]", "", word.translate(NARROW).lower()))


def outcome_described(text: str) -> str | None:
    """Also an outcome with its cause: `PRECISION_FAIL`, `FAIL (max diff 3)`, `passed: cached`."""
    if outcome := outcome_named(text) or outcome_named(re.split(r"[(\[:\uff08\uff1a]| - ", text)[0]):
        return outcome
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:100]).lower())
    if len(words) > 3 or _NEGATIONS.intersection(words):
        return None
    named = set(map(outcome_named, words))
    if named & {"passed", "skipped"}:
        return None
    return next((outcome for outcome in ("timeout", "failed", "error") if outcome in named), None)


def report_unknown(out: Output, test_id: str, word: object, line_no: int | None) -> None:
    message = f"the result of {test_id!r:.200} is {word!r:.60}; expected pass, fail, error, skip or timeout"
    out.problem(UNKNOWN_OUTCOME, message, line_no=line_no)


def says_timed_out(message: str | None) -> bool:
    return bool(message and _TIMED_OUT.match(message))


def write_tests(out: Output, origin: str, tests: Mapping[str, list[Attempt]], *, writer: str | None = None) -> None:
    """All that one file says of these tests: the attempts of each, in order."""
    attempts = [attempt for own in tests.values() for attempt in own]
    columns = {
        "test_id": [test_id for test_id, own in tests.items() for _ in own],
        "attempt": [number + 1 for own in tests.values() for number in range(len(own))],
        "line_no": [it.line_no for it in attempts],
        "outcome": [
            "timeout" if it.outcome in ("failed", "error") and says_timed_out(it.message) else it.outcome
            for it in attempts
        ],
        "duration_s": [it.duration_s for it in attempts],
        "message": [(it.message and it.message.strip()[:MESSAGE_CHARS]) or None for it in attempts],
        "is_cut_short": [it.is_cut_short for it in attempts],
    }
    out.batch(CASES, columns | {"origin": pa.scalar(origin), "writer": pa.scalar(writer, pa.string())})
