"""How a console ends, from what its runners, its shell and its CI service said."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from kdump_etl.decoders.formats.job_console.invocation import Invocation, Spans
from kdump_etl.decoders.formats.job_console.services import Notice
from kdump_etl.decoders.support.outcomes import FAILURES, Attempt
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.outcomes import CONSOLE_ENDS

#: The worst first. A time limit comes before the cancellation and the signal that carry it out.
_ENDINGS = ("timeout", "cancelled", "signal", "no_result", "exit_status", "error", "success", "result")
_STORED_AS = {"error": "exit_status", "success": "result"}
_RUNS_TESTS = re.compile(r"(?<![a-z])(?:py\.?|unit|[cg])?tests?(?![a-z])", re.IGNORECASE)
#: What a script starts beside its tests, and kills when they are over.
_HELPER = re.compile(r"serve|daemon|proxy|router|monitor|watch|npu-smi|\b(?:tail|sleep|ray|tee|top)\b", re.IGNORECASE)
_SENT_ON_PURPOSE = ("SIGKILL", "SIGTERM", "SIGHUP")
#: The shell could not run a command at all, which no failed test explains.
_NOT_RUN = (126, 127)


def write_end(out: Output, invocations: list[Invocation], notices: list[Notice], last_line: int) -> None:
    invocations = [invocation for invocation in invocations if invocation.ending]
    spans = Spans(invocations)
    # What stands inside a session is a test's output, except the marks that GitHub itself puts there.
    notices = [
        notice
        for notice in notices
        if (notice.said_by == "github" and notice.meaning != "error")
        or not spans.enclose(notice.line_no, notice.line_no)
    ]
    unfinished = _never_made_good(invocations)
    last_result = max((invocation.last_line for invocation in invocations), default=0)
    ends = [
        *_service_ends(notices, last_result, last_line),
        *_shell_ends(notices, last_result, is_unfinished=bool(unfinished)),
        *(
            Notice(found.last_line, found.runner, found.ending or "", found.last_words)
            for found in unfinished or [found for found in invocations if found.ending == "result"][-1:]
        ),
    ]
    if not ends:
        return
    failures = _Failures(invocations, notices)
    end = min(ends, key=lambda end: (_ENDINGS.index(end.meaning), bool(failures.before(end)), end.line_no))
    statuses = (other.exit_status for other in ends if other.exit_status is not None)
    out.row(
        CONSOLE_ENDS,
        line_no=end.line_no,
        ending=_STORED_AS.get(end.meaning, end.meaning),
        said_by=end.said_by,
        exit_status=end.exit_status or next(statuses, None),
        signal=end.signal,
        message=end.text and end.text.strip()[:500],
        running_test=next((found.running_test for found in unfinished if found.running_test), None),
        failed_tests=failures.before(end),
    )


def _never_made_good(invocations: list[Invocation]) -> list[Invocation]:
    """Those with no result, unless a retry ran the test in which they stopped, and ended."""
    stopped_in = {found.running_test for found in invocations}
    ended_at = {
        test_id: found.first_line
        for found in invocations
        if found.ending == "result"
        for test_id in found.results.keys() & stopped_in
    }
    return [
        found
        for found in invocations
        if found.ending != "result" and ended_at.get(found.running_test or "", 0) <= found.last_line
    ]


def _service_ends(notices: list[Notice], last_result: int, last_line: int) -> list[Notice]:
    """A service that says success has retried or forgiven what came before."""
    said = [notice for notice in notices if notice.said_by != "shell"]
    ends = [notice for notice in said if notice.meaning in _ENDINGS]
    if ends:
        return ends[-1:] if ends[-1].meaning == "success" else [end for end in ends if end.meaning != "success"]
    if cleaning := [notice for notice in said if notice.meaning == "clean_up"]:
        # GitHub has no word for success. The others' logs may be copied before they say it.
        return [cleaning[-1]._replace(meaning="result")] if cleaning[-1].said_by == "github" else []
    begun = next((notice for notice in said if notice.meaning == "begin"), None)
    # GitHub's archive also has a file for the set-up alone.
    if begun and (begun.said_by != "github" or (said[-1].meaning == "step" and said[-1].line_no > last_result)):
        return [Notice(last_line, begun.said_by, "no_result", None)]
    return []


def _shell_ends(notices: list[Notice], last_result: int, *, is_unfinished: bool) -> Iterator[Notice]:
    """A script may go on after a command fails. It counts if it is the runner, or comes after the last test."""
    service = [notice.meaning for notice in notices if notice.said_by != "shell"]
    has_succeeded = service[-1:] == ["success"] or ("clean_up" in service and not set(service) & set(_ENDINGS))
    for notice in notices:
        if notice.said_by != "shell" or (notice.signal in _SENT_ON_PURPOSE and _HELPER.search(notice.command)):
            continue
        is_last = notice.line_no >= last_result
        if notice.signal and notice.signal not in _SENT_ON_PURPOSE:
            counts = (is_last and (last_result > 0 or not has_succeeded)) or bool(_RUNS_TESTS.search(notice.command))
        else:
            is_tidying = notice.signal in ("SIGTERM", "SIGHUP") and not _RUNS_TESTS.search(notice.command)
            counts = is_last and (is_unfinished or not (has_succeeded or is_tidying))
        if counts:
            yield notice


class _Failures:
    """How many failed tests can explain an exit status. One that passed in a retry cannot."""

    def __init__(self, invocations: list[Invocation], notices: list[Notice]) -> None:
        self._steps = [notice.line_no for notice in notices if notice.meaning == "step"]
        final: dict[str, dict[str, list[Attempt]]] = {}
        for found in invocations:
            final.setdefault(found.writer, {}).update(found.results)
        self._by_step: dict[int, int] = {}
        for found in invocations:
            failed = [test_id for test_id, results in found.results.items() if results[-1].outcome in FAILURES]
            count = sum(final[found.writer][test_id][-1].outcome in FAILURES for test_id in failed)
            step = bisect_left(self._steps, found.last_line)
            self._by_step[step] = self._by_step.get(step, 0) + (count if failed else found.failed_count)

    def before(self, end: Notice) -> int | None:
        if end.exit_status in _NOT_RUN:
            return 0
        if not self._by_step:
            return None
        if end.said_by == "github" and end.meaning == "exit_status":
            return self._by_step.get(bisect_left(self._steps, end.line_no), 0)
        return sum(self._by_step.values())
