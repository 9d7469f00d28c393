"""What a parser is, and what it knows besides the text."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property
from typing import Any, NamedTuple, Protocol

from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import Problem
from kdump_etl.tables.logs import FAULT_CLUES
from kdump_etl.tables.model import Table

Row = dict[str, Any]
CUT_RECORD = Problem("cut_record", "error", "A log message is cut or damaged. The fields that could be read were kept.")
UNKNOWN_WORDING = Problem(
    "unknown_wording", "warning", "A log message is complete, but kdump does not know its wording. The line is kept."
)


class Message(NamedTuple):
    """A log record less its header, or a stretch of a console line."""

    text: str
    line_no: int
    #: Where the text starts in its line.
    line_pos: int = 0
    level: str | None = None
    #: The writer's limit on length ended it, perhaps inside a number.
    is_cut: bool = False
    #: The file ends in it with no line end. That is common, and only sometimes a cut.
    is_open_ended: bool = False
    #: The bytes of a text that may hold binary values.
    raw: bytes | None = None


class Draft(Protocol):
    """A row that later messages may add to."""

    def finish(self, out: Output) -> None: ...


@dataclass
class Thread:
    """One sequence of messages: a thread of a log, or a writer of a console."""

    origin: str
    writer: str | None = None
    pid: int | None = None
    tid: int | None = None
    logged_at: datetime | None = None
    #: The device that a console says this process uses.
    device_id: int | None = None
    message_id: str | None = None
    #: The ids of the task that last failed.
    task: Row = field(default_factory=dict)
    drafts: dict[str, Any] = field(default_factory=dict)

    def start(self, name: str, draft: Draft, out: Output) -> None:
        self.finish(out, name)
        self.drafts[name] = draft

    def finish(self, out: Output, prefix: str = "") -> None:
        """Write the drafts whose name starts with `prefix`."""
        for name in [name for name in self.drafts if name.startswith(prefix)]:
            self.drafts.pop(name).finish(out)


@cache
def _has_origin(table: Table) -> bool:
    return "origin" in table.schema.names


class Place:
    """Where in a file the parsers stand."""

    message: Message
    thread: Thread
    line_no: int
    line_pos: int

    def __init__(self, out: Output) -> None:
        self.out = out
        #: Firmware's lines have no header, so they form one sequence whatever record they follow.
        self.firmware = Thread("firmware")
        self.last_page_fault: Row = {}
        self.operator_count = 0
        #: How many messages so far told of a failure.
        self.failure_count = 0

    def line(self) -> Row:
        thread = self.thread
        return {"line_no": self.line_no, "logged_at": thread.logged_at, "pid": thread.pid, "tid": thread.tid}

    def columns(self) -> Row:
        """`line`, with the further columns of the tables that consoles fill."""
        return self.line() | {"line_pos": self.line_pos, "origin": self.thread.origin, "writer": self.thread.writer}

    def row(self, table: Table, /, **values: Any) -> None:
        self.out.rows(table, [self._place_in(table) | values])

    def rows(self, table: Table, shared: Row, rows: Iterable[Row]) -> None:
        """Several rows of one message, which have the values `shared` in common."""
        shared = self._place_in(table) | shared
        self.out.rows(table, [shared | row for row in rows])

    def _place_in(self, table: Table) -> Row:
        return self.columns() if _has_origin(table) else self.line()

    def clue(self, clue: str, found: re.Match[str], /, **values: Any) -> None:
        self.row(FAULT_CLUES, clue=clue, message=found[0].strip(), **values)

    def damaged(self, what: str) -> None:
        self.out.problem(CUT_RECORD, what, line_no=self.line_no)

    def unknown(self, what: str) -> None:
        self.out.problem(UNKNOWN_WORDING, what, line_no=self.line_no)

    def new_operator(self) -> int:
        self.operator_count += 1
        return self.operator_count


@dataclass(frozen=True)
class Parser:
    """One kind of message."""

    #: The message holds one of these. They sift gigabytes, so they are few, and rare in other lines.
    triggers: tuple[str, ...]
    pattern: str
    read: Callable[[re.Match[str], Place], None]
    #: Its words alone would blame something, so on a console a mere mention of them is passed over.
    is_alarm: bool = False

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.ASCII)
