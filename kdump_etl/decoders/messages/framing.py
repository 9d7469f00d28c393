"""The headers that start a log record."""

import re
from datetime import datetime
from typing import NamedTuple

from kdump_etl.decoders.messages.fields import TIME, timestamp
from kdump_etl.options import LOG_LEVELS

#: CANN's own header, and the thread id in what follows it. They keep to the syntax that `re` and RE2 share.
SENDER = r"\[(?P<level>[A-Z0-9]+)\] ?(?P<module>[A-Za-z0-9_]+)\((?P<pid>-?[0-9]{1,10}),(?P<process>[^)\[\r\n]*)"
HEADER = SENDER + r"\):(?P<time>[0-9]{4}-[0-9]{2}-[0-9]{2}-[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}\.[0-9]{3}) ?"
TID = r"^(?:\[[^\]]*\] ?)+?(?:[\[(]tid: ?|\[curpid: ?[0-9]+, ?)?(?P<tid>[0-9]{1,10})[ \])]"
#: The writer ends a longer line here, with no mark.
LINE_LIMIT_BYTES = 1022
CANN_HEADER = re.compile(HEADER)

#: Every header starts with one of these.
FIRST_CHARACTER = r"[\[0-9A-Z]"

_TID = re.compile(TID)
_LEVEL = r"(?P<level>DEBUG|INFO|WARNING|WARN|ERROR|EVENT|TRACE|OPLOG)"
_OTHER_HEADERS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"\[(?P<time>{TIME})\] (?:\[ascend\] \[(?P<module>\w+)\] \[{_LEVEL}\] |(?=\[ascend\]|system exception code))",
        rf"(?P<time>{TIME})\[{_LEVEL}\] (?=\w+\.c\w*:\d)",  # The log daemon's own log.
        rf"\[{_LEVEL}\] ?(?P<module>HSM):(?P<time>{TIME}) ",
        r"\[[\d:.]{12}\]\[(?P<level>info|warn|error)\] ",
    )
)
# Syslog gives no year, so its time stays in the message.
_SYSLOG = re.compile(
    r"[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ (?:\w+\.(\w+) )?([\w./-]+)(?:\[(\d{1,10})\])?:", re.ASCII
)
_BARE_LEVEL = re.compile(rf"\[{_LEVEL}\]")
_LEVEL_NAMES = {"WARN": "WARNING", "NOTICE": "INFO"} | dict.fromkeys(("ERR", "CRIT", "ALERT", "EMERG"), "ERROR")
_RANKED = {"debug": ("DEBUG",), "info": ("INFO", "TRACE", "OPLOG"), "warning": ("WARNING",)}


class Header(NamedTuple):
    """The columns of `log_lines` that a record's first line gives."""

    message: str
    level: str | None = None
    module: str | None = None
    process: str | None = None
    pid: int | None = None
    tid: int | None = None
    logged_at: datetime | None = None


def dropped_levels(log_level: str) -> tuple[str, ...]:
    """The levels that `log_lines` leaves out. Events and unknown levels are always kept."""
    return tuple(level for name in LOG_LEVELS[: LOG_LEVELS.index(log_level)] for level in _RANKED[name])


def cann_header(found: re.Match[str]) -> Header:
    """A match of `CANN_HEADER`, with the rest of its line."""
    level, module, pid, process, time = found.groups()
    message = found.string[found.end() :]
    tid = _TID.match(message)
    return Header(message, level, module, process, int(pid), tid and int(tid[1]), timestamp(time))


def known_header(line: str) -> Header | None:
    """The header of CANN or of one of the system logs that lie beside its own."""
    if found := CANN_HEADER.match(line):
        return cann_header(found)
    for pattern in _OTHER_HEADERS:
        if found := pattern.match(line):
            fields = found.groupdict()
            logged_at = timestamp(fields["time"]) if "time" in fields else None
            return Header(line[found.end() :], _level(fields["level"]), fields.get("module"), logged_at=logged_at)
    if found := _SYSLOG.match(line):
        inner = _BARE_LEVEL.search(line, 0, 200)
        level = _level(inner["level"] if inner else found[1] or "INFO")
        return Header(line, level, process=found[2], pid=int(found[3]) if found[3] else None)
    return None


def header(line: str) -> Header | None:
    """None for a line that continues the record before it. A level alone starts a record: its header may be cut."""
    if known := known_header(line):
        return known
    found = _BARE_LEVEL.match(line)
    return found and Header(line[found.end() :].lstrip(), _level(found["level"]))


def _level(name: str | None) -> str | None:
    return name and _LEVEL_NAMES.get(name.upper(), name.upper())
