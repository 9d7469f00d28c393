"""Text inputs as numbered lines, for the decoders that read consoles and reports."""

import re
from collections.abc import Iterator

import numpy as np

from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import LINE_TOO_LONG, NUL_BYTES

_BLOCK_BYTES = 1 << 20
# Colour and cursor sequences. GitHub's log viewer and some pagers save the escape character as a glyph or as ^[.
_ANSI = re.compile(r"(?:\x1b|\u241b|\^\[)\[[0-9;?]*[A-Za-z]")


def is_text(source: Source) -> bool:
    """Logs hold the odd control character, but binary formats have many NULs in their first bytes."""
    start = source.head[:4096]
    return start.count(0) * 50 < len(start)


def blocks(source: Source, out: Output, size_bytes: int = _BLOCK_BYTES) -> Iterator[tuple[int, bytes]]:
    """Whole lines, about `size_bytes` at a time, each block with the number of its first line.

    A progress bar that carriage returns redraw may span blocks. Any other line past the limit on length is reported
    and left out. NUL bytes are dropped.
    """
    data, limit = source.data, out.options.max_line_bytes
    start, line_no = 0, 1
    while start < len(data):
        stop = start + min(size_bytes, limit + 1)
        end = data.rfind(b"\n", start, stop) + 1
        if not end and stop < len(data):
            end = max(data.rfind(b"\r", start, stop - 1), data.rfind(b"\0", start, stop)) + 1
        if not end:
            end = data.find(b"\n", start) + 1 or len(data)
            length = end - start - (data[end - 1] == ord("\n"))
            if length > limit:
                message = f"line {line_no} has {length:,} bytes; --max-line-bytes is {limit:,}"
                out.problem(LINE_TOO_LONG, message, line_no=line_no)
                start, line_no = end, line_no + 1
                continue
        block = data[start:end]
        if (hole := block.find(0)) >= 0:
            out.problem(NUL_BYTES, "NUL bytes were left out", line_no=line_no + block.count(b"\n", 0, hole))
            block = block.replace(b"\0", b"")
        if block:
            yield line_no, block
        start, line_no = end, line_no + _line_ends(block)


def _line_ends(block: bytes) -> int:
    """Four times as fast as `bytes.count`, which took a fifth of the time of reading a log."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def decoded(data: bytes) -> str:
    """What a program wrote. Bytes that are not UTF-8 are spelt out as `\\xNN`, so names that differ stay different."""
    return data.decode("utf-8-sig", "backslashreplace")


def without_colours(text: str) -> str:
    return _ANSI.sub("", text)


def console_blocks(source: Source, out: Output) -> Iterator[tuple[int, str]]:
    """`blocks` as text without colours, with LF line ends. Search a block before splitting it: most hold nothing."""
    for line_no, block in blocks(source, out):
        yield line_no, without_colours(decoded(block)).replace("\r\n", "\n")


def console_lines(source: Source, out: Output) -> Iterator[tuple[int, str]]:
    """Every line of `console_blocks`, with its number."""
    for line_no, text in console_blocks(source, out):
        yield from enumerate(text.removesuffix("\n").split("\n"), line_no)
