"""Finds a table of results in a file, and tells from its heading which column holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from io import StringIO
from itertools import islice

from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.cells import rows_of
from kdump_etl.decoders.support.outcomes import outcome_named
from kdump_etl.decoders.support.text import is_text
from kdump_etl.encoding import text_of

# Headings, less their case, spaces and punctuation. Where a table has several, the first here wins.
_CASE_HEADINGS = (
    *("testcasename", "casename", "testname", "nodeid", "testcase", "case", "test", "testid", "testcaseid", "caseid"),
    *("用例名称", "用例名", "测试用例", "用例"),
)
_VAGUE_HEADINGS = ("name", "job", "jobname", "opname", "op", "operator", "kernel", "id")
_OUTCOME_HEADINGS = (
    *("outcome", "result", "status", "precisionstatus", "verdict", "testoutcome", "testresult", "teststatus"),
    *("caseresult", "casestatus", "passfail", "state", "结果", "测试结果", "执行结果", "状态"),
)
_ATTEMPT_HEADINGS = ("attempt", "attemptno", "try", "retry")
_MESSAGE_HEADINGS = ("message", "reason", "error", "errormessage", "failreason", "detail", "details", "note", "comment")
#: Columns that tell apart the rows of one case.
_PARAMETER = re.compile(
    r"(?:test|input|output|data)?(?:d?type|shape|format|layout|param(?:eter)?|arg|config|variant|mode|size|batch"
    r"|batchsize|suite|class|classname|module|file|group|model|backend|soc|socversion|platform)s?"
)
UNITS = {
    "s": "s",
    "sec": "s",
    "secs": "s",
    "seconds": "s",
    "秒": "s",
    "ms": "ms",
    "millis": "ms",
    "milliseconds": "ms",
    "us": "us",
    "μs": "us",
    "microseconds": "us",
    "ns": "ns",
    "cycle": "cycles",
    "cycles": "cycles",
}
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, None: 1.0}
_DURATION = re.compile(
    r"(?:(?:test|case|total|wall|run|exec|execution|elapsed)_?)?(?:duration|time|elapsed|seconds|耗时)"
)
#: Columns with a unit of time that are rates, limits or moments.
_NO_TIMING = re.compile(r"(?:^|_)(?:per|timeout|limit|threshold|budget|start|started|end|at|timestamp|epoch)(?:_|$)")
#: Two patterns for a line in lower case: as one that ignores case, they are several times as slow on a log.
_NAMES_OUTCOME = re.compile(r"(?:outcome|result|status|verdict|state|fail|结果|状态)[\"' ]*(?:[,;\t]|$)")
_GIVES_OUTCOME = re.compile(r"\S+[,;\t] ?(?:pass|fail|skip)")
_SAMPLE_BYTES = 16 << 10
_JUDGED_BYTES = 1 << 20
_BANNER_LINES = 50


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", heading).casefold())


@dataclass(frozen=True)
class Timing:
    index: int
    metric: str
    unit: str | None
    is_duration: bool


def _timing(index: int, heading: str) -> Timing | None:
    words = _words(heading)
    metric, unit = "_".join(words).replace("μ", "u"), UNITS.get(words[-1]) if words else None
    is_duration = unit != "cycles" and bool(_DURATION.fullmatch("_".join(words[:-1] if unit else words) or metric))
    is_timing = is_duration or unit or (words and words[-1] in ("time", "duration", "latency"))
    is_rate = re.search(r"(?i)[a-z]/s\W*$", heading) and not is_duration
    return (
        Timing(index, metric, unit, is_duration)
        if is_timing and not is_rate and not _NO_TIMING.search(metric)
        else None
    )


@dataclass
class Layout:
    """Which column holds what."""

    delimiter: str
    case: int
    outcome: int
    headings: Sequence[str] = ()
    is_vague: bool = True
    attempt: int | None = None
    message: int | None = None
    timings: list[Timing] = field(default_factory=list)
    parameters: list[int] = field(default_factory=list)


def layout_of(cells: Sequence[str], delimiter: str) -> Layout | None:
    """What the row means as a heading, if it is one."""
    names = ["".join(_words(cell[:100])) for cell in cells]

    def find(wanted: Sequence[str]) -> int | None:
        return next((names.index(name) for name in wanted if name in names), None)

    case, outcome = find((*_CASE_HEADINGS, *_VAGUE_HEADINGS)), find(_OUTCOME_HEADINGS)
    if case is None or outcome is None:
        return None
    timings = [timing for index, cell in enumerate(cells) if (timing := _timing(index, cell))]
    is_vague = names[case] in _VAGUE_HEADINGS
    parameters = [index for index, name in enumerate(names) if _PARAMETER.fullmatch(name)]
    attempt, message = find(_ATTEMPT_HEADINGS), find(_MESSAGE_HEADINGS)
    return Layout(delimiter, case, outcome, cells, is_vague, attempt, message, timings, parameters)


def cell_at(cells: Sequence[str], index: int | None) -> str:
    return cells[index].strip() if index is not None and index < len(cells) else ""


def _holds_results(layout: Layout, rows: list[list[str]]) -> bool:
    """Inventories and tickets have a name and a status too, so the values must bear the headings out."""
    words = [cell_at(row, layout.outcome) for row in rows if cell_at(row, layout.case)]
    if layout.is_vague:
        telling = sum(bool(re.fullmatch("(?i)(?:pass|fail|skip)(?:p?ed)?|failure|success", word)) for word in words)
        known = sum(outcome_named(word) is not None for word in words)
        return telling > 0 and known > len(words) * (0.5 if layout.headings else 0.9)
    says_test = re.search("(?i)test|outcome|precision", layout.headings[layout.case] + layout.headings[layout.outcome])
    return bool(says_test or not words or any(map(outcome_named, words))) and 2 * sum(map(bool, words)) >= len(words)


def _lines(start: bytes) -> StringIO:
    """A sample may end inside a character, which must not spoil its whole lines."""
    whole, line_end, rest = start.rpartition(b"\n")
    return StringIO(text_of(whole + line_end) + text_of(rest), None)


def _first_rows(source: Source, delimiter: str, skipped: int) -> list[list[str]]:
    lines = islice(_lines(source.data[:_JUDGED_BYTES]), skipped, None)
    rows = list(islice(rows_of(lines, delimiter), 100))
    return rows[:-1] if len(source.data) > _JUDGED_BYTES else rows


def find_table(source: Source) -> tuple[Layout, int] | None:
    """The layout, and the number of lines before the first row."""
    if not is_text(source) or not re.search(rb"[,;\t]", sample := source.head[:_SAMPLE_BYTES]):
        return None
    for number, line in enumerate(islice(_lines(sample), _BANNER_LINES)):
        delimiter = max(",;\t", key=line.count)
        if delimiter not in line or not (_NAMES_OUTCOME.search(line.lower()) or _GIVES_OUTCOME.match(line.lower())):
            continue
        first = next(rows_of([line], delimiter))
        if layout := layout_of(first, delimiter):
            return (layout, number + 1) if _holds_results(layout, _first_rows(source, delimiter, number + 1)) else None
        bare = Layout(delimiter, 0, 1)
        if number == 0 and " " not in first[0].strip() and _holds_results(bare, _first_rows(source, delimiter, 0)):
            return (bare, 0) if outcome_named(cell_at(first, 1)) else None
    return None
