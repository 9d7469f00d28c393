"""Searches a console once for all the decoders that share it, so that Python sees only the lines that they ask for."""

from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np

from kdump_etl.decoders.console_text.colours import uncoloured
from kdump_etl.decoders.console_text.patterns import Indices, Patterns, line_ends
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.text import Span, decoded, note_damage, spans, without_colours
from kdump_etl.options import Limits

BLOCK_BYTES = 1 << 20
_JUDGED_BYTES = 64 << 10
_SIEVES: list[str] = []
_SIGNS: set[str] = set()
_NO_LINES = np.zeros(0, np.int64)
#: Of each sieve that matches in a block, a bit for each line.
_Marks = dict[str, np.ndarray]


def sieve(*patterns: str) -> str:
    """A pattern for `Patterns`, which is looked for in the one pass over every console. Call it on import.

    It sees lines without colours, and with a space for each no-break space. Any other pattern costs a pass of its own.
    """
    _SIEVES.append("\n".join(patterns))
    return _SIEVES[-1]


def sign(*patterns: str) -> str:
    """A `sieve` that only `holds` is asked about, so that one match is enough."""
    _SIGNS.add(pattern := sieve(*patterns))
    return pattern


class Block:
    """Consecutive lines of a console, which are read only when they are asked for. They come without colours."""

    def __init__(self, source: Source, span: Span, marks: _Marks, sought: tuple[str, ...]) -> None:
        self.first_line = span.line_no
        self._source, self._span, self._marks, self._sought = source, span, marks, sought

    def __len__(self) -> int:
        return self._span.line_count

    def __getitem__(self, index: int) -> str:
        """'' beyond the ends of the block."""
        if not 0 <= index < len(self):
            return ""
        return without_colours(decoded(self.data[self.bounds[index] : self.bounds[index + 1] - 1])).rstrip("\r")

    @cached_property
    def data(self) -> bytes:
        return self._span.read(self._source)

    @cached_property
    def bounds(self) -> Indices:
        """Where each line starts, and where a next one would."""
        return np.append(0, line_ends(self.data) + 1)

    def matching(self, pattern: str) -> Indices:
        if pattern not in self._sought:
            return _matches((pattern,), self.data).get(pattern, _NO_LINES)
        return np.flatnonzero(np.unpackbits(self._marks[pattern])) if pattern in self._marks else _NO_LINES

    def joined(self, indices: Indices) -> bytes:
        """These lines as they are in the file, with a LF between them."""
        starts_run = np.diff(indices, prepend=-2) != 1
        starts, ends = self.bounds[indices[starts_run]], self.bounds[indices[np.roll(starts_run, -1)] + 1] - 1
        return b"\n".join([self.data[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)])

    def lines(self, indices: Indices) -> list[str]:
        if not len(indices):
            return []
        return [line.rstrip("\r") for line in decoded(uncoloured(self.joined(indices))).split("\n")]


def blocks(source: Source, out: Output | None = None) -> Iterator[Block]:
    """The whole console. With no `out`, as in recognition, damage is not reported."""
    sought, sifted = _sifted(source, out.options.max_line_bytes if out else Limits.max_line_bytes)
    for span, marks in sifted:
        if out:
            note_damage(source, span, out)
        if span.line_count:
            yield Block(source, span, marks, sought)


def holds(source: Source, pattern: str) -> bool:
    """Whether any line matches, or either end of one that is too long to be read: the decoder must then say so."""
    if any(len(block.matching(pattern)) for block in blocks(source)):
        return True
    too_long = (span for span, _ in _sifted(source, Limits.max_line_bytes)[1] if span.is_too_long)
    return any(pattern in _matches((pattern,), _both_ends(source, span)) for span in too_long)


def _both_ends(source: Source, span: Span) -> bytes:
    size = min(span.end - span.start, _JUDGED_BYTES)
    return source.data[span.start : span.start + size] + source.data[span.end - size : span.end]


def _sifted(source: Source, max_line_bytes: int) -> tuple[tuple[str, ...], list[tuple[Span, _Marks]]]:
    """The sieves, and where they match."""
    if (key := (__name__, max_line_bytes)) not in source.known:
        sought, found = tuple(_SIEVES), spans(source, max_line_bytes, BLOCK_BYTES)
        source.known[key] = sought, [(span, _marks(source, span, sought)) for span in found]
    return source.known[key]


def _marks(source: Source, span: Span, sought: tuple[str, ...]) -> _Marks:
    found = _matches(sought, span.read(source)) if span.line_count else {}
    return {pattern: np.packbits(np.bincount(indices) > 0) for pattern, indices in found.items()}


def _matches(patterns: tuple[str, ...], data: bytes) -> dict[str, Indices]:
    data = uncoloured(data.removeprefix(b"\xef\xbb\xbf"))
    return _compiled(patterns).lines_in(data.replace(b"\xc2\xa0", b" ") if b"\xc2" in data else data)


@cache
def _compiled(patterns: tuple[str, ...]) -> Patterns:
    return Patterns(patterns, _SIGNS)
