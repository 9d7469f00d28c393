"""The few lines of a long console that a reader cares about, with a way to see those that follow."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.decoders.console_text.numbering import unnumbered
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.text import console_blocks

#: In a pattern of bytes, the colours that may stand between two words.
COLOURS = rb"(?:(?:\x1b|\^\[|\xe2\x90\x9b)\[[\d;]*m)*"
#: A runner's own words are at either end of a line, and what lies between is a test's output.
_LINE_CHARS = 8000
_PREFIX_CHARS = 300


class Line(NamedTuple):
    """A line without colours, or one of its stretches between carriage returns."""

    line_no: int
    text: str
    block: list[str]
    place: int

    def following(self, prefix: str, count: int) -> list[str]:
        """Up to `count` next lines, each less what CI or a launcher put before it, as it put `prefix` here."""
        words = prefix[:_PREFIX_CHARS].rstrip(" ")
        shape = re.compile(r"\d+".join(map(re.escape, re.split(r"\d+", words))) + f" {{0,{len(prefix) - len(words)}}}")
        lines = [line[:_LINE_CHARS] for line in self.block[self.place + 1 : self.place + 1 + count]]
        return [line[found.end() :] if prefix and (found := shape.match(line)) else line for line in lines]


def lines_matching(source: Source, out: Output, patterns: Sequence[str]) -> Iterator[tuple[int, list[list[Line]]]]:
    """Block by block: the number of its last line, and the lines that match each pattern.

    The patterns are RE2's, so their time is linear whatever the line.
    """
    for first_line, text in console_blocks(source, out):
        block = text.replace("\N{NO-BREAK SPACE}", " ").removesuffix("\n").split("\n")
        column = pa.array(block, pa.string())
        hits = (pc.indices_nonzero(pc.match_substring_regex(column, pattern)).to_pylist() for pattern in patterns)
        yield first_line + len(block) - 1, [list(_lines(block, places, first_line)) for places in hits]


def _lines(block: list[str], places: list[int], first_line: int) -> Iterator[Line]:
    texts = unnumbered("\n".join(block[place] for place in places)).split("\n")
    for place, text in zip(places, texts, strict=False):
        pieces = text.split("\r")
        for index, piece in enumerate(pieces):
            piece, around = piece.rstrip(), (pieces, index) if index + 1 < len(pieces) else (block, place)
            if len(piece) > _LINE_CHARS:
                piece = piece[: _LINE_CHARS // 2] + piece[-_LINE_CHARS // 2 :]
            yield Line(first_line + place, piece, *around)
