"""Which lines of a long console Python has to read: those that may tell of a failure, and the lines around them."""

from collections.abc import Iterator

import numpy as np

from kdump_etl.decoders.console_text.patterns import Indices, any_of
from kdump_etl.decoders.console_text.sifting import Block, blocks, sieve
from kdump_etl.decoders.formats.cann_log.plain_lines import sift
from kdump_etl.decoders.formats.console import openings
from kdump_etl.decoders.formats.console.excerpts import LAST_LINES, LINES_AFTER, wanted_by_team
from kdump_etl.decoders.messages.error_lines import ALARM
from kdump_etl.decoders.messages.reader import PARSERS, RARE, by_trigger
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output

#: A smaller file is read whole, which also finds a message that was wrapped or escaped in the midst of its trigger.
SIEVE_MIN_BYTES = 256 << 10
_MARGIN = max(LINES_AFTER, LAST_LINES)
_RARE_TRIGGERS = (*by_trigger((*RARE, *openings.PARSERS)), "&nbsp;")
_OF_NOTE = sieve(any_of(*_RARE_TRIGGERS, *by_trigger(PARSERS)), ALARM)
_LOGGED = sieve(r"^\[[A-Z0-9]+\] ?\w+\(-?\d+,")


def lines_to_read(source: Source, out: Output) -> Iterator[tuple[list[int], list[str]]]:
    """Block by block, their numbers and their texts. The plain lines of CANN's log get their rows here instead."""
    if len(source.data) < SIEVE_MIN_BYTES:
        yield from (_numbered(block, np.arange(len(block))) for block in blocks(source, out))
        return
    edges, last_line = [], 0
    for block in blocks(source, out):
        # The neighbours of a block's first and last noted line may lie in other blocks.
        noted, last_line = block.first_line + _noted(block, out), block.first_line + len(block) - 1
        edges += [*noted[:1], *noted[-1:]]
    noted_at_edges = np.array([*edges, last_line + 1])
    for block in blocks(source, out):
        written, left = _write_plain_lines(block, out)
        first, last = noted_at_edges.searchsorted([block.first_line - _MARGIN, block.first_line + len(block) + _MARGIN])
        noted = np.concatenate((_noted(block, out), left, noted_at_edges[first:last] - block.first_line))
        is_near = _near(noted[~np.isin(noted, written)], len(block))
        is_near[written] = False
        if is_near.any():
            yield _numbered(block, np.flatnonzero(is_near))


def _numbered(block: Block, indices: Indices) -> tuple[list[int], list[str]]:
    return (indices + block.first_line).tolist(), block.lines(indices)


def _noted(block: Block, out: Output) -> Indices:
    if out.options.log_level == "debug":
        return np.arange(len(block))
    if out.options.kept_patterns:
        wanted = np.array(wanted_by_team(block.lines(np.arange(len(block))), out), np.int64)
        return np.union1d(block.matching(_OF_NOTE), wanted)
    return block.matching(_OF_NOTE)


def _write_plain_lines(block: Block, out: Output) -> tuple[Indices, Indices]:
    """Of the lines that start with CANN's header: those that have their rows, and those that are left to Python."""
    if len(logged := block.matching(_LOGGED)) == 0:
        return logged, logged
    left = sift(block.joined(logged) + b"\n", logged + block.first_line, out, _RARE_TRIGGERS, "console")
    return np.delete(logged, left), logged[left]


def _near(indices: Indices, line_count: int) -> np.ndarray:
    """Whether each line lies within the margin of one of these, which may be outside the block."""
    starts, ends = (np.clip(indices + step, 0, line_count) for step in (-_MARGIN, _MARGIN + 1))
    changes = np.bincount(starts, minlength=line_count + 1) - np.bincount(ends, minlength=line_count + 1)
    return np.cumsum(changes[:-1]) > 0
