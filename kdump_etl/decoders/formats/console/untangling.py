"""Tells apart processes that report at once with no prefix of their own, by what their messages say."""

import re
from dataclasses import dataclass, field, replace

from kdump_etl.decoders.messages.fields import CORE_OPENING, EXTEND_OPENING, FAILURE_OPENING, value
from kdump_etl.decoders.messages.model import Message, Thread
from kdump_etl.decoders.support.output import Output

_PID = re.compile(r"[\[(]PID ?: ?(\d{1,10})", re.ASCII)
_PART = re.compile(
    rf"(?P<record>{CORE_OPENING})|(?P<extend>{EXTEND_OPENING})|(?P<failure>{FAILURE_OPENING})"
    r"|(?P<result>Kernel task happen error|error occurred in the kernel task)"
)
#: A report that has not gone on for this many lines was cut.
_PATIENCE_LINES = 200
_LOW_BITS = 0xFFFFFF


@dataclass
class _Report:
    """A process's core records, up to its failure line."""

    thread: Thread
    chip_id: int | None = None
    key: tuple[int | None, ...] | None = None
    is_open: bool = False
    has_result: bool = False
    line_no: int = 0


@dataclass
class Untangler:
    """One writer's messages. A report that another process interrupts goes on in a thread of its own."""

    thread: Thread
    out: Output
    _interrupted: list[_Report] = field(default_factory=list)
    _devices: dict[int | None, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._current = _Report(self.thread)

    def thread_for(self, message: Message) -> Thread:
        text, thread = message.text, self.thread
        if thread.pid is not None and thread.device_id is not None:
            self._devices[thread.pid] = thread.device_id
        self.close(before_line_no=message.line_no - _PATIENCE_LINES)
        parts, pids = list(_PART.finditer(text)), {int(pid) for pid in _PID.findall(text)}
        if self._current.is_open and (pids - {thread.pid} or "Traceback (most" in text):
            self._interrupted.append(replace(self._current, thread=replace(thread)))
            self._current, thread.drafts = _Report(thread), {}
        elif pids - {thread.pid}:
            self._current = _Report(thread)
        # Lines that were flattened into one stay together.
        report = self._owner(parts[0]) if self._interrupted and len(parts) == 1 and not pids else self._current
        if records := [part for part in parts if part["record"]]:
            report.key = _key(text[records[-1].start() :])
            report.chip_id = report.key[0]
        for part in parts:
            report.line_no = message.line_no
            if part["record"]:
                report.is_open, report.has_result = True, False
            report.has_result |= bool(part["result"])
            report.is_open &= not part["failure"]
        return report.thread

    def close(self, before_line_no: float = float("inf")) -> None:
        """End the interrupted reports that are whole, or whose last line is before this one."""
        for report in [it for it in self._interrupted if not it.is_open or it.line_no < before_line_no]:
            self._interrupted.remove(report)
            report.thread.finish(self.out)

    def _owner(self, part: re.Match[str]) -> _Report:
        current, text = self._current, part.string[part.start() :]
        reports = [current, *self._interrupted]
        if part["record"]:
            fitting = [report for report in reports if report.key == _key(text)]
        elif part["extend"]:
            waiting = sorted((it for it in reports if "core" in it.thread.drafts), key=lambda it: it.line_no)
            # The extend line repeats the low bits of its record's MTE register.
            low = (value(text, "fixp_error0 info") or 0) & _LOW_BITS
            fitting = [report for report in waiting if _mte_low(report) == low] or waiting
        elif part["result"]:
            fitting = [report for report in reports if report.is_open and not report.has_result]
        elif current.thread.pid is None or self._device(current) is not None:
            fitting = [report for report in reports if self._device(report) == value(text, "device_id|dev_id")]
        else:
            fitting = []
        return fitting[0] if fitting else current

    def _device(self, report: _Report) -> int | None:
        """A process that does not state its device is taken to number the cards as the machine does."""
        return self._devices.get(report.thread.pid, report.chip_id)


def _key(record: str) -> tuple[int | None, ...]:
    return tuple(value(record, name) for name in (r"chip_?[Ii]d|device\s*\(", "die_?[Ii]d", "serial number"))


def _mte_low(report: _Report) -> int:
    return (report.thread.drafts["core"].row["mte_error_info"] or 0) & _LOW_BITS
