"""Walks a FIFO file: what the host appended each time it drained one core's ring."""

import struct
from collections.abc import Iterator
from itertools import pairwise

from kdump_etl.decoders.formats.kernel_dump import layout, problems, simt
from kdump_etl.decoders.formats.kernel_dump.layout import FIFO_HEADER, FIFO_MAGIC, MAGIC_OFFSET, FifoHeader
from kdump_etl.decoders.formats.kernel_dump.model import NO_RECORDS, Block, Dump, Offsets, Run
from kdump_etl.decoders.formats.kernel_dump.ring import Lap, ReplaySearch, closes_lap, echo_end
from kdump_etl.decoders.formats.kernel_dump.stream import Stream
from kdump_etl.decoders.support.base import Buffer
from kdump_etl.problems import TRUNCATED

#: The fields of a header before its magic.
_SIZES = struct.Struct("<4I")
_STEP_BYTES = 1 << 20
#: Each search reads the lap, so a lap full of damage must not start one at every gap.
_SEARCHES_PER_LAP = 4


def has_header(data: Buffer, at: int, end: int) -> bool:
    """The magic is only two bytes, so the two sizes before it must agree too."""
    if at + MAGIC_OFFSET + 2 > end or data[at + MAGIC_OFFSET : at + MAGIC_OFFSET + 2] != FIFO_MAGIC:
        return False
    length, _, _, ring_len = _SIZES.unpack_from(data, at)
    return length - ring_len == layout.FIFO_OVERHEAD


def walk(dump: Dump) -> Iterator[Run]:
    stream, at = Stream(dump, dump.end), dump.start
    while at < dump.end:
        if at > dump.start:
            dump.report(problems.SECOND_HEADER, "a second file header was found among the records", byte_offset=at)
        writer = _Writer(stream, at)
        yield from writer.runs()
        at = writer.at


class _Writer:
    """The records from one header to the next, with the place in the ring that they had."""

    def __init__(self, stream: Stream, at: int) -> None:
        self._stream, self._report, self.at = stream, stream.dump.report, at
        self._ring_len = layout.DEFAULT_RING_LEN
        #: File offset of the ring's start, moved on by what was replayed. None while the place in the ring is unknown.
        self._origin: int | None = None
        self._block = self._read_header()
        self._last_lap: Lap | None = None
        self._lap_runs: list[Offsets] = []
        self._lap_replay = range(0)
        self._searches = 0
        #: Whether this host replays; None until a lap shows it.
        self._replays: bool | None = None
        self._saw_skip = self._lost_place = self._has_doubted = False
        self._replayed_bytes, self._first_replay = 0, 0

    def runs(self) -> Iterator[Run]:
        yield Run(self._block, NO_RECORDS)
        stream = self._stream
        while self.at < stream.end and not has_header(stream.data, self.at, stream.end):
            offsets = self._step()
            if len(offsets):
                yield Run(self._block, offsets)
        if self._replayed_bytes:
            message = f"dropped {self._replayed_bytes} bytes that the host had saved twice; they start here"
            self._report(problems.REPLAYED, message, byte_offset=self._first_replay)

    def _read_header(self) -> Block:
        stream, at = self._stream, self.at
        named = layout.FIFO_NAME.fullmatch(stream.dump.name)
        block = Block(at, named[1], int(named[2])) if named else Block(at, None, None)
        has_magic = stream.data[at + MAGIC_OFFSET : at + MAGIC_OFFSET + 2] == FIFO_MAGIC
        if stream.is_sound(at) or (not has_magic and at + FIFO_HEADER.size <= stream.end):
            self._report(problems.HEADER_MISSING, "the file does not start with a FIFO header", byte_offset=at)
        elif at + FIFO_HEADER.size > stream.end:
            message = f"a FIFO header needs {FIFO_HEADER.size} bytes, and {stream.end - at} are left"
            self._report(TRUNCATED, message, byte_offset=at)
            self.at = stream.end
        else:
            header = FifoHeader._make(FIFO_HEADER.unpack_from(stream.data, at))
            block.core_id = header.core_id
            if header.flag < len(layout.CORE_TYPES):
                block.core_type = layout.CORE_TYPES[header.flag]
            self.at += FIFO_HEADER.size
            if has_header(stream.data, at, stream.end) and 64 <= header.ring_len <= layout.MAX_RING_LEN:
                self._ring_len = header.ring_len
                self._origin = None if block.core_type == "simt" else self.at
        return block

    def _step(self) -> Offsets:
        """Take the records up to the next thing that is not one, and deal with that."""
        stream, origin = self._stream, self._origin
        if origin is None:
            limit = max(self.at + _STEP_BYTES, stream.claimed_end(self.at) or 0)
        else:
            limit = origin + self._ring_len
        bounds = stream.follow(self.at, limit)
        if origin is not None and (replay := self._find_replay(origin, bounds)):
            self._lap_replay, self._origin, self._replays = replay, origin + len(replay), True
            self._drop(replay)
            if replay.stop == stream.end and self._last_lap and replay.stop - origin not in self._last_lap.bounds:
                self._report(
                    TRUNCATED,
                    "the file ends in the middle of a copy of the core's ring buffer",
                    byte_offset=replay.start,
                )
            return self._keep(bounds[bounds < replay.start])
        at = self.at = int(bounds[-1])
        tag, length = stream.head(at)
        if origin is not None and limit - at <= 8 and not self._runs_past(at, limit):
            return self._end_lap(bounds, self._ring_len - (limit - at), max(at, limit))
        if tag == layout.SKIP and length < self._ring_len and at + 8 + length <= stream.end:
            return self._skip(bounds, length)
        if (end := stream.claimed_end(at)) and end <= stream.end:
            if origin is not None:
                self._lose_place(bounds)
        elif at < stream.end and not has_header(stream.data, at, stream.end):
            bounds = self._cross_gap(bounds)
        return self._keep(bounds[:-1])

    def _keep(self, offsets: Offsets) -> Offsets:
        if len(offsets):
            self._lap_runs.append(offsets)
            while self._origin is None and self._lap_runs[0][-1] < offsets[0] - 2 * self._ring_len:
                del self._lap_runs[0]
        return offsets

    def _drop(self, replay: range) -> None:
        self._first_replay = self._first_replay or replay.start
        self._replayed_bytes += len(replay)
        self.at = replay.stop

    def _runs_past(self, at: int, ring_end: int) -> bool:
        """With 8 bytes of the ring left, they are junk. In a filtered file, which has no laps, they start a record."""
        return at < ring_end and self._stream.is_sound(at) and not self._stream.is_sound(ring_end)

    def _find_replay(self, origin: int, bounds: Offsets) -> range | None:
        if self._last_lap is None or self._lap_replay or self._searches == _SEARCHES_PER_LAP:
            return None
        stop, ring_end = int(bounds[-1]), origin + self._ring_len
        if closes_lap(self._stream, stop, ring_end):
            self._replays = bool(self._replays)
            return None
        if self._replays is False and (ring_end - stop <= 8 or stop == self._stream.end):
            return None
        self._searches += 1
        search = ReplaySearch(self._last_lap, self._ring_len, origin, bounds)
        if replay := search.by_skip_record():
            return replay
        replay = search.by_content(ring_is_known=self._saw_skip)
        if replay == range(0):
            self._doubt(
                "records repeat after the ring buffer wrapped, and it is unknown if the host saved them twice; all "
                "were kept",
                origin,
            )
        elif replay and search.may_hold_new_record(replay):
            self._doubt(
                "repeated records were dropped here, but the kernel may really have written the first of them again",
                replay.start,
            )
        return replay

    def _doubt(self, why: str, at: int) -> None:
        if not self._has_doubted:
            self._has_doubted = True
            self._report(problems.REPLAY_POSSIBLE, why, byte_offset=at)

    def _skip(self, bounds: Offsets, length: int) -> Offsets:
        size = self._ring_len - 8 - length
        found = None if self._origin is None else self.at - self._origin
        if self._lost_place or found not in (None, size):
            held = "more" if found is None else found
            message = f"the ring buffer wrapped after {size} bytes, but the file holds {held} for that lap"
            self._report(problems.LAP_MISMATCH, message, byte_offset=self.at)
        self._saw_skip = True
        return self._end_lap(bounds, size, self.at + 8 + length)

    def _end_lap(self, bounds: Offsets, size: int, next_lap: int) -> Offsets:
        offsets, before = self._keep(bounds[:-1]), self._last_lap
        if before:
            before.before = None
        lap = Lap(self._stream, self._lap_runs, self._lap_replay, self.at, size, before)
        self._last_lap = lap if self._lap_runs and size > 0 else None
        self._lap_runs, self._lap_replay, self._searches, self._lost_place = [], range(0), 0, False
        self.at = self._origin = min(next_lap, self._stream.end)
        return offsets

    def _lose_place(self, bounds: Offsets) -> None:
        """A record lies across the ring's end: the host kept only some tags, or dropped a chunk."""
        self._origin, self._lost_place = None, True
        data, sample = self._stream.data, self._stream.follow(int(bounds[0]), self.at + self._ring_len)[:4096].tolist()
        if len({data[start:end] for start, end in pairwise(sample)}) < len(sample) - 1:
            self._doubt(
                "records repeat, and a filtered file does not show where the ring buffer wrapped; all were kept",
                self.at,
            )

    def _cross_gap(self, bounds: Offsets) -> Offsets:
        stream, at = self._stream, self.at
        is_simt = self._block.core_type == "simt" or stream.head(at)[0] == layout.SIMT_UNFINISHED
        if is_simt and (finished := simt.past_unfinished(stream, at)) > at:
            if copy := simt.second_copy(stream, at, finished, self._ring_len):
                self._drop(range(at, copy))
            else:
                self._report(problems.UNFINISHED, f"skipped {finished - at} unfinished bytes", byte_offset=at)
                self.at = finished
            return bounds
        trusted, self.at = stream.resume(bounds)
        header = self._next_header(int(bounds[-2:][0]) + 1, self.at)
        if header is not None:
            trusted, self.at = bounds[bounds <= header], header
            message = f"a record breaks off after {header - trusted[-1]} bytes, where another header starts"
            self._report(TRUNCATED, message, byte_offset=int(trusted[-1]))
        elif len(trusted) == len(bounds) and (end := echo_end(stream, at, self.at, self._ring_len)):
            self._drop(range(at, end))
            self._origin = None
        else:
            stream.report_gap(int(trusted[-1]), self.at)
        return trusted

    def _next_header(self, start: int, stop: int) -> int | None:
        data, end = self._stream.data, self._stream.end
        found = start + MAGIC_OFFSET - 1
        while (found := data.find(FIFO_MAGIC, found + 1, min(stop + MAGIC_OFFSET + 1, end))) >= 0:
            if has_header(data, found - MAGIC_OFFSET, end):
                return found - MAGIC_OFFSET
        return None
