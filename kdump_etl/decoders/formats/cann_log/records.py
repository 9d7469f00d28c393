"""The records of one file that Python has to read: those that are not plain lines, and those that need a parser."""

import re
from datetime import datetime
from itertools import pairwise

from kdump_etl.decoders.formats.kernel_text import MARKERS
from kdump_etl.decoders.formats.kernel_text.reader import Reader as PrintReader
from kdump_etl.decoders.messages import framing
from kdump_etl.decoders.messages.error_lines import keep_record
from kdump_etl.decoders.messages.framing import CANN_HEADER, FIRST_CHARACTER, LINE_LIMIT_BYTES, Header
from kdump_etl.decoders.messages.model import Message
from kdump_etl.decoders.messages.reader import HOST_PARSERS, RARE, Reader, by_trigger
from kdump_etl.decoders.support.literals import Literals
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import TRUNCATED, Problem
from kdump_etl.tables.logs import LOG_LINES

BAD_TIME = Problem("bad_log_time", "warning", "The time of a log line is not a real date. It is stored as null.")
#: A line with one of these is read here, even if it is plain.
TRIGGERS = (*by_trigger(RARE), *MARKERS)
_LITERALS = Literals((*HOST_PARSERS.literals.texts, *MARKERS))
_CUT_HEADER = re.compile(rb"\[[A-Z]*(?:\] ?\w*(?:\([^)]*(?:\):?[-\d:.]{0,26})?)?)?")
#: The end of a line, and the next line if it may start with a header or hold one.
_MAY_HOLD_HEADER = re.compile(rf"\n(?!\n)((?:{FIRST_CHARACTER}|[^\n]*\):)[^\n]*)".encode())
#: A longer run of lines with no header is stored as several records.
_MAX_RECORD_BYTES = 1 << 20


class Records:
    """Joins each line to the header before it, and reads the records that result."""

    def __init__(self, out: Output) -> None:
        self._out, self._reader = out, Reader(out, HOST_PARSERS)
        self._dropped = framing.dropped_levels(out.options.log_level)
        self._header = Header("")
        self._line_no = self._line_pos = self._size_bytes = 0
        #: The open record, in stretches of one line or more.
        self._stretches: list[bytes] = []
        self._printed = PrintReader(out)

    def feed(self, line_no: int, lines: bytes) -> None:
        """Take consecutive lines, without the last line end. The next call may continue their last record."""
        # Every second part is a line to look at. Each of the others is empty, or starts with a line end.
        parts = _MAY_HOLD_HEADER.split(b"\n" + lines)
        for index, part in enumerate(parts):
            if index % 2:
                self._add_line(line_no, part)
                line_no += 1
            elif part:
                self._add_continuation(line_no, part[1:])
                line_no += part.count(b"\n")

    def parse(
        self, message: Message, triggers: frozenset[str], pid: int | None, tid: int | None, logged_at: datetime | None
    ) -> None:
        """Give a record to the parsers. One that is still open stands before it."""
        self._read()
        reader = self._reader
        if parsers := HOST_PARSERS.triggered_by(triggers):
            thread = reader.thread_of("firmware" if pid == -1 else "host", None, pid, tid)
            thread.logged_at = logged_at
            reader.read(message, thread, parsers)
        if not triggers.isdisjoint(MARKERS):
            self._printed.logged(message.line_no, str(pid), message.text)

    def finish(self, *, is_open_ended: bool) -> None:
        if is_open_ended and self._stretches and _CUT_HEADER.fullmatch(self._stretches[-1].rpartition(b"\n")[2]):
            line_no = self._line_no + b"\n".join(self._stretches).count(b"\n")
            self._out.problem(TRUNCATED, "the file ends inside the header of a line", line_no=line_no)
        self._read(is_open_ended)
        self._reader.close()
        self._printed.close()

    def _add_line(self, line_no: int, line: bytes) -> None:
        text = line.decode(errors="replace")
        # Where files were joined, the last line of one may run into the first of the next.
        if text.count("):") > 1 and (starts := [found.start() for found in CANN_HEADER.finditer(text, 1)]):
            for start, end in pairwise([0, *starts, len(text)]):
                self._add(line_no, start, text[start:end], text[start:end].encode())
        else:
            self._add(line_no, 0, text, line)

    def _add_continuation(self, line_no: int, lines: bytes) -> None:
        start = 0
        while start <= len(lines):
            is_joined = self._stretches and self._size_bytes <= _MAX_RECORD_BYTES
            end = lines.find(b"\n", start + (_MAX_RECORD_BYTES - self._size_bytes if is_joined else 0))
            stretch = lines[start : len(lines) if end < 0 else end]
            self._add(line_no, 0, "" if is_joined else stretch.decode(errors="replace"), stretch)
            line_no, start = line_no + stretch.count(b"\n") + 1, start + len(stretch) + 1

    def _add(self, line_no: int, line_pos: int, text: str, stretch: bytes) -> None:
        header = framing.header(text)
        if header or not self._stretches or self._size_bytes > _MAX_RECORD_BYTES:
            self._read()
            self._header = header or self._header._replace(message=text)
            self._line_no, self._line_pos = line_no, line_pos
        self._stretches.append(stretch)
        self._size_bytes += len(stretch) + 1

    def _read(self, is_open_ended: bool = False) -> None:
        """Read the record that is open."""
        if not self._stretches:
            return
        header, stretches, out = self._header, self._stretches, self._out
        self._stretches, self._size_bytes = [], 0
        text, raw = header.message, b"\n".join(stretches)
        if len(stretches) > 1:
            text = (text + raw[len(stretches[0]) :].decode(errors="replace")).rstrip("\n")
        if header.level not in self._dropped:
            if header.module and header.pid is not None and header.logged_at is None:
                out.problem(BAD_TIME, "the time of a log line is not a real date", line_no=self._line_no)
            row = header._asdict() | {"message": text}
            out.row(LOG_LINES, **row, line_no=self._line_no, line_count=raw.count(b"\n") + 1)
            keep_record(out, header._replace(message=text), "host", self._line_no, self._line_pos, None)
        is_cut = len(raw) == LINE_LIMIT_BYTES
        message = Message(text, self._line_no, self._line_pos, header.level, is_cut, is_open_ended, raw)
        self.parse(message, _LITERALS.held_by(text.encode()), header.pid, header.tid, header.logged_at)
