"""Finds CANN's messages in the lines of a console."""

import re
from collections.abc import Sequence

from kdump_etl.decoders.console_text.cleaning import BREAK, UNCLEAN, clean, single_spaced, without_spaces
from kdump_etl.decoders.console_text.numbering import unnumbered
from kdump_etl.decoders.console_text.patterns import Patterns, any_of
from kdump_etl.decoders.console_text.wrapping import MAY_BE_WRAPPED, unwrap
from kdump_etl.decoders.console_text.writers import stretches
from kdump_etl.decoders.formats.console import openings
from kdump_etl.decoders.formats.console.excerpts import Line, wanted_by_team
from kdump_etl.decoders.formats.console.untangling import Untangler
from kdump_etl.decoders.messages.error_lines import ALARM, keep_record
from kdump_etl.decoders.messages.framing import CANN_HEADER, LINE_LIMIT_BYTES, cann_header, dropped_levels
from kdump_etl.decoders.messages.model import Message, Row, Thread
from kdump_etl.decoders.messages.reader import PARSERS, Parsers, Reader
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.logs import LOG_LINES

_PARSERS = Parsers((*openings.PARSERS, *PARSERS))
#: In a line without its spaces: what a parser needs, or the end of a header and the start of its year.
_TO_PARSE = any_of(
    *(trigger.replace(" ", "") for trigger in _PARSERS.literals.texts), *(f"):{digit}" for digit in range(10))
)
_PARSED, _SIFT = Patterns([_TO_PARSE]), Patterns((UNCLEAN, MAY_BE_WRAPPED, ALARM))
_OPENINGS = {id(parser) for parser in openings.PARSERS}
_BLOCK_START = re.compile(r"E[A-Z0-9]\d{4}\b|\[PID")
#: How many lines may lie between two messages of a block that only its first line says the writer of.
_BLOCK_GAP = 4
#: What a writer said of its process no longer holds after this many lines without a message.
_MEMORY_LINES = 500


class Scanner:
    """Reads one console, block by block."""

    def __init__(self, out: Output, origin: str = "console", task: Row | None = None) -> None:
        self._reader, self._origin, self._task = Reader(out, _PARSERS), origin, task or {}
        self._dropped = dropped_levels(out.options.log_level)
        self._last_lines: dict[str, int] = {}
        #: The writer whose block continues on lines with no prefix.
        self._block_owner = ""
        self._last_failure_line = 0
        #: The thread of each writer's last framed record, for the lines that continue that record.
        self._framed: dict[str, Thread] = {}
        self._untanglers: dict[str, Untangler] = {}

    def read(self, line_nos: Sequence[int], written: list[str]) -> list[Line]:
        """Read these lines, and return those without CANN's header."""
        lines, found = _cleaned(written)
        if piece_counts := unwrap(lines) if MAY_BE_WRAPPED in found else {}:
            found = _found_in(lines)
        alarming = {*found.get(ALARM, ()), *wanted_by_team(lines, self._reader.out)}
        framed: set[int] = set()
        for index in _to_parse(lines):
            before = self._reader.failure_count
            spanned = range(index, index + piece_counts.get(index, 1))
            if self._read_line(line_nos[index], lines[index]):
                framed.update(spanned)
            if self._reader.failure_count > before:
                alarming.update(spanned)
                self._last_failure_line = line_nos[spanned[-1]]
        forms = enumerate(zip(line_nos, written, lines, strict=True))
        return [Line(*line, index in alarming) for index, line in forms if index not in framed]

    def close(self) -> None:
        for untangler in self._untanglers.values():
            untangler.close()
        self._reader.close()

    def _read_line(self, line_no: int, line: str) -> bool:
        is_framed, writer = False, ""
        for start, text, tag in stretches(line):
            # An escaped line end inside one writer's line leaves the rest of it to that writer.
            writer = tag or writer
            headers = list(CANN_HEADER.finditer(text))
            ends = [*(header.start() for header in headers), len(text)]
            self._read_plain(Message(single_spaced(text[: ends[0]]), line_no, start), writer)
            for header, end in zip(headers, ends[1:], strict=True):
                self._read_framed(text[header.start() : end], line_no, start + header.start(), writer)
            is_framed |= bool(headers) and BREAK not in line
        return is_framed

    def _read_framed(self, text: str, line_no: int, line_pos: int, writer: str) -> None:
        found = CANN_HEADER.match(text)
        assert found  # The caller cut the text at this header.
        header = cann_header(found)
        if header.level not in self._dropped and self._origin == "console":
            self._reader.out.row(LOG_LINES, **header._asdict(), line_no=line_no, line_count=1)
            keep_record(self._reader.out, header, self._origin, line_no, line_pos, writer or None)
        # A record's header is a better witness than the prefix, which mid-line output can steal.
        thread = self._framed[writer] = self._thread(None, header.pid, header.tid)
        thread.logged_at = header.logged_at
        parsers = [parser for parser in self._reader.triggered(header.message) if id(parser) not in _OPENINGS]
        message = Message(header.message, line_no, line_pos, header.level, len(text) == LINE_LIMIT_BYTES)
        self._reader.read(message, thread, parsers)

    def _read_plain(self, message: Message, writer: str) -> None:
        if not (parsers := self._reader.triggered(message.text)):
            return
        framed = self._framed.get(writer)
        if framed and "core" in framed.drafts and "extend info" in message.text:
            self._reader.read(message, framed, parsers)
            return
        writer = self._block_writer(message, writer)
        thread = self._thread(writer)
        if message.line_no - self._last_lines.get(writer, 0) > _MEMORY_LINES:
            thread.pid = thread.device_id = thread.logged_at = thread.message_id = None
        self._last_lines[writer] = message.line_no
        if writer not in self._untanglers:
            self._untanglers[writer] = Untangler(thread, self._reader.out)
        self._reader.read(message, self._untanglers[writer].thread_for(message), parsers)

    def _block_writer(self, message: Message, writer: str) -> str:
        """A logger puts its prefix before the first line of a block only."""
        if writer:
            self._block_owner = writer if _BLOCK_START.search(message.text) and "pid=" not in writer else ""
        elif message.line_no - self._last_failure_line > _BLOCK_GAP or "Traceback" in message.text:
            self._block_owner = ""
        return writer or self._block_owner

    def _thread(self, writer: str | None, pid: int | None = None, tid: int | None = None) -> Thread:
        thread = self._reader.thread_of(self._origin, writer, pid, tid)
        thread.task = thread.task or self._task
        return thread


def _found_in(lines: list[str]) -> dict[str, list[int]]:
    return {pattern: found.tolist() for pattern, found in _SIFT.lines_in("\n".join(lines).encode()).items()}


def _to_parse(lines: list[str]) -> list[int]:
    found = _PARSED.lines_in(without_spaces("\n".join(lines).encode()))
    return found[_TO_PARSE].tolist() if found else []


def _cleaned(written: list[str]) -> tuple[list[str], dict[str, list[int]]]:
    """The lines without escapes, markup and line numbers; and which of them each pattern matches."""
    lines, found = written.copy(), _found_in(written)
    if unclean := found.get(UNCLEAN):
        for index, line in zip(unclean, clean("\n".join(lines[at] for at in unclean)).split("\n"), strict=True):
            lines[index] = line
    lines = unnumbered("\n".join(lines)).split("\n")
    return lines, found if lines == written else _found_in(lines)
