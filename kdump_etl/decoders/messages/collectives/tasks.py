"""Collective operators that failed while they ran."""

import re
from dataclasses import dataclass

from kdump_etl.decoders.messages.collectives.events import RANK, count, event_row, simple, word
from kdump_etl.decoders.messages.collectives.waits import of_tag
from kdump_etl.decoders.messages.fields import LINE
from kdump_etl.decoders.messages.model import Parser, Place, Row
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.collectives import COMM_EVENTS

_DRAFT = "task_of_collective"
_OWN_STREAM = -1


@dataclass
class _Task:
    """A record of up to four lines on one thread."""

    row: Row

    def add(self, fields: Row) -> None:
        self.row |= {name: value for name, value in fields.items() if value is not None}

    def finish(self, out: Output) -> None:
        out.row(COMM_EVENTS, **self.row)


def _host_fields(text: str) -> Row:
    peer = "(?i:remote rank|peerRankId)"
    return {
        "group_name": word(text, "group"),
        "group_rank": count(text, "rankId") if count(text, "rankSize") else None,
        "group_size": count(text, "rankSize") or None,
        "peer_rank": _OWN_STREAM if word(text, peer) == "local" else count(text, peer),
        "device_id": count(text, "deviceId"),
        "op_index": count(text, "index", 18),
        "element_count": count(text, "count", 18),
        "data_type": word(text, "dataType"),
    }


def _aicpu_fields(text: str) -> Row:
    fields = dict(re.findall(r"(\w+):([^\s,]+?)(?=,|\.?$)", text))

    def number(name: str, pattern: str) -> int | None:
        return int(fields[name]) if re.fullmatch(pattern, fields.get(name, "")) else None

    return {
        "group_name": fields.get("group"),
        "group_rank": number("localRank", RANK),
        "peer_rank": number("remoteRank", RANK),
        "op_index": number("opIndex", "[0-9]{1,18}"),
    }


def _start(event: str, found: re.Match[str], at: Place, *fields: Row) -> None:
    task = _Task(event_row(event, found, at))
    for some in fields:
        task.add(some)
    at.thread.start(_DRAFT, task, at.out)


def _host_task(found: re.Match[str], at: Place) -> None:
    text = found[0]
    is_wait = "EI0012" not in text and "Wait" in (word(text, "taskType") or "Wait")
    _start("notify_wait" if is_wait else "copy_failed", found, at, of_tag(word(text, "tag")), _host_fields(text))


def _aicpu_task(found: re.Match[str], at: Place) -> None:
    _start("aicpu_wait", found, at, _aicpu_fields(found[0]))


def _further_line(found: re.Match[str], at: Place) -> None:
    if task := at.thread.drafts.get(_DRAFT):
        task.add((_aicpu_fields if task.row["event"] == "aicpu_wait" else _host_fields)(found[0]))


PARSERS = (
    Parser(
        ("information is", "EI00"),
        rf"(?:run failed, base information is|EI00(?:02|12)\)?: ?(?=\[PID|[0-9]{{4}}-|[A-Z])){LINE}",
        _host_task,
    ),
    Parser(("information is",), rf"base information is[^\r\n]{{0,200}}?type:NOTIFY WAIT{LINE}", _aicpu_task),
    Parser(
        ("information is", "rankSize["),
        rf"(?:(?:para|groupRank|opData) information is|group:\[){LINE}",
        _further_line,
    ),
    simple(
        "device_wait",
        ("timeout occurred", "fftsplus timeout"),
        r"(?:notify wait|hccl fftsplus task) timeout occurred|err_type=13 ?\[hccl fftsplus timeout\]",
    ),
    simple("copy_failed", ("sdma error",), r"err_type=4 ?\[fftsplus sdma error\]"),
    simple(
        "watchdog",
        ("Watchdog caught",),
        rf"\[Rank (?P<group_rank>{RANK})\] Watchdog caught collective operation timeout: WorkHCCL\("
        r"SeqNum=(?P<op_index>[0-9]{1,18}), OpType=(?P<collective>\w{1,40})"
        r"(?:[^\r\n]{0,100}?Timeout\(ms\)=(?P<timeout_s>[0-9]{1,9})[0-9]{3}\))?",
    ),
    simple("stall", ("report timeout",), r"ReportTimeoutProc: ?report timeout|report timeout! streamId"),
)
