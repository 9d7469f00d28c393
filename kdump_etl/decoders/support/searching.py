"""Finds the few lines of a long console that a decoder cares about, without Python looking at the others."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.text import console_blocks

_NEARBY_BYTES = 300


class Block(NamedTuple):
    """Consecutive lines, and the indices of those that match."""

    first_line: int
    lines: list[str]
    hits: list[int]


def says(source: Source, literal: bytes, pattern: re.Pattern[bytes]) -> bool:
    """Whether the pattern matches close to some occurrence of the literal."""
    at = source.data.find(literal, 0)
    while at >= 0:
        if pattern.search(source.data, max(at - _NEARBY_BYTES, 0), at + 2 * _NEARBY_BYTES):
            return True
        at = source.data.find(literal, at + _NEARBY_BYTES)
    return False


def matching_lines(source: Source, out: Output, pattern: str) -> Iterator[Block]:
    """The whole file without colours. The pattern is RE2's, so its time is linear whatever the line."""
    for first_line, text in console_blocks(source, out):
        lines = text.removesuffix("\n").split("\n")
        matches = pc.match_substring_regex(pa.array(lines, pa.string()), pattern)
        yield Block(first_line, lines, pc.indices_nonzero(matches).to_pylist())
