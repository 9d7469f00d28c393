"""Text inputs as numbered lines, for the decoders that read consoles and reports."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import LINE_TOO_LONG, NUL_BYTES

_BLOCK_BYTES = 1 << 20
#: A reader spends memory on each line, and on each redrawing of a progress bar, however short.
_MOST_BREAKS = 100_000
# Colour and cursor sequences. GitHub's log viewer and some pagers save the escape character as a glyph or as ^[.
_ANSI = re.compile(r"(?:\x1b|\u241b|\^\[)\[[0-9;?]*[A-Za-z]")
#: A pattern that starts with one fixed character is searched five times as fast.
_ESCAPED = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def is_text(source: Source) -> bool:
    """Logs hold the odd control character, but binary formats have many NULs in their first bytes."""
    start = source.head[:4096]
    return start.count(0) * 50 < len(start)


class Span(NamedTuple):
    """A stretch of a text file that is read at once."""

    line_no: int
    start: int
    end: int
    #: How many lines it has a part of. 0 if there is nothing to read.
    line_count: int
    #: It is one line, past the limit on length.
    is_too_long: bool = False
    has_nuls: bool = False

    def read(self, source: Source) -> bytes:
        data = source.data[self.start : self.end]
        source.let_go()
        return data.replace(b"\0", b"") if self.has_nuls else data


def blocks(source: Source, out: Output, size_bytes: int = _BLOCK_BYTES) -> Iterator[tuple[int, bytes]]:
    """Whole lines, up to about `size_bytes` at a time, each block with the number of its first line.

    A progress bar that carriage returns redraw may span blocks. Any other line past the limit on length is reported
    and left out. NUL bytes are dropped.
    """
    for span in spans(source, out.options.max_line_bytes, size_bytes):
        note_damage(source, span, out)
        if span.line_count:
            yield span.line_no, span.read(source)


def spans(source: Source, max_line_bytes: int, size_bytes: int) -> Iterator[Span]:
    """Where `blocks` cuts the file."""
    data, most_bytes = source.data, min(size_bytes, max_line_bytes + 1)
    start, line_no, size_bytes = 0, 1, most_bytes
    while start < len(data):
        stop = start + size_bytes
        end = data.rfind(b"\n", start, stop) + 1
        if not end and stop < len(data):
            end = max(data.rfind(b"\r", start, stop - 1), data.rfind(b"\0", start, stop)) + 1
        if not end:
            end = _end_of_long_line(source, start, max_line_bytes) if stop < len(data) else len(data)
            if end - start - (data[end - 1] == ord("\n")) > max_line_bytes:
                yield Span(line_no, start, end, 0, is_too_long=True)
                start, line_no = end, line_no + 1
                continue
        text = np.frombuffer(data, np.uint8, end - start, start)
        ended = _count(text, "\n")
        breaks = max(ended, _count(text, "\r") if data.find(b"\r", start, end) >= 0 else 0)
        if breaks > _MOST_BREAKS and size_bytes > _MOST_BREAKS:
            size_bytes = max(min(size_bytes, end - start) // 2, _MOST_BREAKS)
            continue
        has_nuls = data.find(b"\0", start, end) >= 0
        is_open = (data[start:end].rstrip(b"\0")[-1:] if has_nuls else data[end - 1 : end]) not in (b"\n", b"")
        yield Span(line_no, start, end, ended + is_open, has_nuls=has_nuls)
        start, line_no = end, line_no + ended
        if breaks < _MOST_BREAKS // 2:
            size_bytes = min(2 * size_bytes, most_bytes)


def _end_of_long_line(source: Source, start: int, max_line_bytes: int) -> int:
    """Where a line ends that is longer than a block, or where it is first redrawn."""
    for at, part in source.parts(start):
        end, redrawn = part.find(b"\n") + 1, part.find(b"\r", 0, max(start + max_line_bytes - at, 0)) + 1
        if redrawn and not 0 < end < redrawn:
            return at + redrawn + (source.data[at + redrawn : at + redrawn + 1] == b"\n")
        if end:
            return at + end
    return len(source.data)


def _count(text: np.ndarray, character: str) -> int:
    """Four times as fast as `bytes.count`."""
    return int(np.count_nonzero(text == ord(character)))


def note_damage(source: Source, span: Span, out: Output) -> None:
    if span.is_too_long:
        length = span.end - span.start - (source.data[span.end - 1] == ord("\n"))
        message = f"line {span.line_no} has {length:,} bytes; --max-line-bytes is {out.options.max_line_bytes:,}"
        out.problem(LINE_TOO_LONG, message, line_no=span.line_no)
    elif span.has_nuls:
        before = source.data[span.start : source.data.find(b"\0", span.start)]
        out.problem(NUL_BYTES, "NUL bytes were left out", line_no=span.line_no + before.count(b"\n"))


def decoded(data: bytes) -> str:
    """What a program wrote. Bytes that are not UTF-8 are spelt out as `\\xNN`, so names that differ stay different."""
    return data.decode("utf-8-sig", "backslashreplace")


def without_colours(text: str) -> str:
    return (_ANSI if "^[" in text or "\u241b" in text else _ESCAPED).sub("", text)


def console_lines(source: Source, out: Output) -> Iterator[tuple[int, str]]:
    """Every line without colours, with its number."""
    for line_no, block in blocks(source, out):
        text = without_colours(decoded(block)).replace("\r\n", "\n")
        yield from enumerate(text.removesuffix("\n").split("\n"), line_no)
