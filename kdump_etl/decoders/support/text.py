"""Text inputs as numbered lines, for the decoders that read consoles and reports."""

import re
from collections.abc import Iterator

import numpy as np

from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import LINE_TOO_LONG

_BLOCK_BYTES = 1 << 20
# Colour and cursor sequences. GitHub's log viewer and some pagers save the escape character as a glyph or as ^[.
_ANSI = re.compile(r"(?:\x1b|\u241b|\^\[)\[[0-9;?]*[A-Za-z]")


def is_text(source: Source) -> bool:
    """Logs hold the odd control character, but binary formats have many NULs in their first bytes."""
    start = source.head[:4096]
    return start.count(0) * 50 < len(start)


def blocks(source: Source, out: Output, size_bytes: int = _BLOCK_BYTES) -> Iterator[tuple[int, bytes]]:
    """Whole lines, about `size_bytes` at a time, each block with the number of its first line.

    A line past the limit on length is reported and left out.
    """
    data, limit = source.data, out.options.max_line_bytes
    start, line_no = 0, 1
    while start < len(data):
        end = data.rfind(b"\n", start, start + min(size_bytes, limit + 1)) + 1
        if not end:
            end = data.find(b"\n", start) + 1 or len(data)
            length = end - start - (data[end - 1] == ord("\n"))
            if length > limit:
                message = f"line {line_no} has {length:,} bytes; --max-line-bytes is {limit:,}"
                out.problem(LINE_TOO_LONG, message, line_no=line_no)
                start, line_no = end, line_no + 1
                continue
        block = data[start:end]
        yield line_no, block
        start, line_no = end, line_no + _line_ends(block)


def _line_ends(block: bytes) -> int:
    """Four times as fast as `bytes.count`, which took a fifth of the time of reading a log."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def without_colours(text: str) -> str:
    return _ANSI.sub("", text)


def console_blocks(source: Source, out: Output) -> Iterator[tuple[int, str]]:
    """`blocks` as text without colours, with LF line ends. Search a block before splitting it: most hold nothing."""
    for line_no, block in blocks(source, out):
        text = block.decode("utf-8-sig", errors="replace")
        yield line_no, without_colours(text).replace("\r\n", "\n")


def console_lines(source: Source, out: Output) -> Iterator[tuple[int, str]]:
    """Every line of `console_blocks`, with its number."""
    for line_no, text in console_blocks(source, out):
        yield from enumerate(text.removesuffix("\n").split("\n"), line_no)
