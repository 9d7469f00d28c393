"""Lines to records, and records to rows."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from kdump_etl.decoders.messages import framing
from kdump_etl.decoders.messages.error_lines import keep_record
from kdump_etl.decoders.messages.framing import CANN_HEADER, LINE_LIMIT_BYTES, Header
from kdump_etl.decoders.messages.model import Message
from kdump_etl.decoders.messages.reader import Reader
from kdump_etl.problems import TRUNCATED, Problem
from kdump_etl.tables.logs import LOG_LINES

BAD_TIME = Problem("bad_log_time", "warning", "A log line's time is no real date, and is stored as null.")
_CUT_HEADER = re.compile(rb"\[[A-Z]*(?:\] ?\w*(?:\([^)]*(?:\):?[-\d:.]{0,26})?)?)?")
#: A longer run of lines with no header is stored as several records.
_MAX_RECORD_BYTES = 1 << 20
#: What a kernel printed: the line, the process and the text.
KernelText = tuple[int, int | None, str]


class Records:
    """Joins each line to the header before it, and reads the records that result."""

    def __init__(self, reader: Reader, kernel_markers: Sequence[str]) -> None:
        self._reader, self._kernel_markers = reader, kernel_markers
        self._dropped = framing.dropped_levels(reader.out.options.log_level)
        self._header = Header("")
        self._line_no = self._line_pos = self._size_bytes = 0
        self.open_lines: list[bytes] = []
        self._kernel_texts: list[KernelText] = []

    def feed(self, lines: Iterable[tuple[int, bytes]]) -> list[KernelText]:
        """Take numbered lines. Any may be missing, except one that a given line continues."""
        for line_no, line in lines:
            line = line.removesuffix(b"\r")
            text = line.decode("utf-8-sig" if line_no == 1 else "utf-8", errors="replace")
            # Where files were joined, the last line of one may run into the first of the next.
            if text.count("):") > 1 and (starts := [found.start() for found in CANN_HEADER.finditer(text, 1)]):
                for start, end in pairwise([0, *starts, len(text)]):
                    self._add(line_no, start, text[start:end], text[start:end].encode())
            else:
                self._add(line_no, 0, text, line)
        taken, self._kernel_texts = self._kernel_texts, []
        return taken

    def finish(self, *, is_open_ended: bool) -> list[KernelText]:
        if is_open_ended and self.open_lines and _CUT_HEADER.fullmatch(self.open_lines[-1]):
            line_no = self._line_no + len(self.open_lines) - 1
            self._reader.out.problem(TRUNCATED, "the file ends inside the header of a line", line_no=line_no)
        self._read(is_open_ended)
        return self._kernel_texts

    def _add(self, line_no: int, line_pos: int, text: str, line: bytes) -> None:
        header = framing.header(text)
        if header or not self.open_lines or self._size_bytes > _MAX_RECORD_BYTES:
            self._read()
            self._header = header or self._header._replace(message=text)
            self._line_no, self._line_pos = line_no, line_pos
        self.open_lines.append(line)
        self._size_bytes += len(line) + 1

    def _read(self, is_open_ended: bool = False) -> None:
        """Read the record that is open."""
        header, lines, reader = self._header, self.open_lines, self._reader
        is_cut = self._size_bytes == LINE_LIMIT_BYTES + 1
        self.open_lines, self._size_bytes = [], 0
        if not lines:
            return
        text = header.message
        if len(lines) > 1:
            text = (text + "\n" + b"\n".join(lines[1:]).decode(errors="replace")).rstrip("\n")
        if header.module and header.pid is not None and header.logged_at is None:
            reader.out.problem(BAD_TIME, "the time of a log line is no real date", line_no=self._line_no)
        if header.level not in self._dropped:
            row = header._asdict() | {"message": text}
            reader.out.row(LOG_LINES, **row, line_no=self._line_no, line_count=len(lines))
            keep_record(reader.out, header._replace(message=text), "host", self._line_no, self._line_pos, None)
        if parsers := reader.triggered(text):
            thread = reader.thread_of("firmware" if header.pid == -1 else "host", None, header.pid, header.tid)
            thread.logged_at = header.logged_at
            raw = b"\n".join(lines)
            message = Message(text, self._line_no, self._line_pos, header.level, is_cut, is_open_ended, raw)
            reader.read(message, thread, parsers)
        if any(marker in text for marker in self._kernel_markers):
            self._kernel_texts.append((self._line_no, header.pid, text))
