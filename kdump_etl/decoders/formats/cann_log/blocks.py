"""Host logs, a block at a time. A block is a part of a large file, or many small ones."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import groupby, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from kdump_etl.decoders.formats.cann_log.columns import NO_THREAD, Indices, LineBuffer, Lines, Mask, whole_lines
from kdump_etl.decoders.formats.cann_log.plain_lines import Sifted
from kdump_etl.decoders.formats.cann_log.records import TRIGGERS, Records
from kdump_etl.decoders.formats.cann_log.storms import read_repeats
from kdump_etl.decoders.messages.framing import LINE_LIMIT_BYTES
from kdump_etl.decoders.messages.model import Message
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.text import note_damage, spans

#: A block costs about 10 ms whatever it holds.
BLOCK_BYTES = 20 << 20
#: It takes about 150 bytes a line while it is read.
_BLOCK_LINES = 200_000
_PIECE_BYTES = 256 << 10
#: A line of the block, its file, a method of that file's `Records`, and its arguments.
_Step = tuple[Any, ...]


class _Held(NamedTuple):
    """Consecutive lines of one file."""

    file_no: int
    line_no: int
    line_count: int
    #: The file has no line end after it.
    is_open_ended: bool


class LogBlocks:
    """Holds the lines of logs back until they fill a block."""

    def __init__(self, out: Output) -> None:
        self._out = out
        self._held: list[_Held] = []
        self._buffer, self._line_count = LineBuffer(0), 0
        #: The files whose last piece is held, and whether it is open-ended.
        self._ended: dict[int, bool] = {}
        self._records: dict[int, Records] = {}

    def add(self, source: Source) -> None:
        """Take the current file."""
        file_no = self._out.file_no
        for span in spans(source, self._out.options.max_line_bytes, min(_PIECE_BYTES, BLOCK_BYTES)):
            note_damage(source, span, self._out)
            if not span.line_count:
                continue
            text = span.read(source).removeprefix(BOM_UTF8 if span.line_no == 1 else b"")
            lines = whole_lines(text)
            if len(lines) > self._buffer.free_bytes or self._line_count >= _BLOCK_LINES:
                self.flush()
                self._buffer = LineBuffer(max(BLOCK_BYTES, len(lines)))
            self._buffer.add(lines)
            self._held.append(_Held(file_no, span.line_no, span.line_count, text[-1:] != b"\n"))
            self._line_count += span.line_count
        self._ended[file_no] = source.data[-1:] != b"\n"

    def flush(self) -> None:
        held, ended, buffer = self._held, self._ended, self._buffer
        self._held, self._ended, self._buffer, self._line_count = [], {}, LineBuffer(0), 0
        if held:
            with self._out.decoding({it.file_no for it in held}):
                self._read(held, buffer)
        for file_no in sorted(ended.keys() & self._records.keys()):
            with self._out.as_file(file_no), self._out.decoding([file_no]):
                self._records.pop(file_no).finish(is_open_ended=ended[file_no])

    def _read(self, held: list[_Held], buffer: LineBuffer) -> None:
        file_nos, line_nos, counts, open_ended = zip(*held, strict=True)
        ends = np.cumsum(counts)
        firsts = ends - counts
        lines = Lines(buffer, np.repeat(line_nos - firsts, counts) + np.arange(ends[-1]), np.repeat(file_nos, counts))
        lines.is_usual[ends[np.array(open_ended)] - 1] = False
        sifted = Sifted(lines, self._out, TRIGGERS, "host")
        sifted.write_lines(sifted.is_plain)
        sifted.apply_rules()
        parsed = np.flatnonzero(sifted.needs_parsers & ~read_repeats(sifted))
        steps = sorted([*_runs(lines, ~sifted.is_plain, firsts), *_records(sifted, parsed)], key=itemgetter(0))
        for file_no, own_steps in groupby(steps, itemgetter(1)):
            records = self._records.get(file_no) or self._records.setdefault(file_no, Records(self._out))
            with self._out.as_file(file_no), self._out.decoding([file_no]):
                for _, _, method, *arguments in own_steps:
                    method(records, *arguments)


def _runs(lines: Lines, is_wanted: Mask, piece_firsts: Indices) -> Iterator[_Step]:
    """The wanted lines, as many at a time as follow each other in a piece."""
    follows = is_wanted & np.append(False, is_wanted[:-1])
    follows[piece_firsts] = False
    firsts, lasts = np.flatnonzero(is_wanted & ~follows), np.flatnonzero(is_wanted & ~np.append(follows[1:], False))
    texts = lines.spans(lines.starts[firsts], lines.ends[lasts]).to_pylist()
    return zip(
        firsts.tolist(), lines.file_nos[firsts].tolist(), repeat(Records.feed), lines.line_nos[firsts].tolist(), texts
    )


def _records(sifted: Sifted, rows: Indices) -> Iterator[_Step]:
    """These plain lines, each as a whole record."""
    lines = sifted.lines
    raws = lines.messages(rows).to_pylist()
    are_cut = (lines.ends[rows] - lines.starts[rows] == LINE_LIMIT_BYTES).tolist()
    cells = zip(raws, lines.line_nos[rows].tolist(), lines.senders(rows, "level").to_pylist(), are_cut, strict=True)
    return zip(
        rows.tolist(),
        lines.file_nos[rows].tolist(),
        repeat(Records.parse),
        [Message(raw.decode(), line_no, 0, level, is_cut, False, raw) for raw, line_no, level, is_cut in cells],
        sifted.triggers_of(rows),
        lines.pids[rows].tolist(),
        [None if tid == NO_THREAD else tid for tid in lines.tids[rows].tolist()],
        lines.times[rows].tolist(),
    )
