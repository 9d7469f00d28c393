"""Finds the old bytes that the host saves again after a FIFO ring wraps.

On its first drain after a wrap the host saves the whole ring. So each later lap holds one stretch of the lap before,
at the same place in the ring: it starts at a record boundary of this lap, and ends at one of the lap before. Equal
bytes alone do not prove a replay, as a kernel may write the same record in the same place. A lap that ends in a skip
record gives the replay's size. In other laps it must hold a record that the kernel is not known to repeat, or be the
only way to read the lap.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kdump_etl.decoders.formats.kernel_dump import layout
from kdump_etl.decoders.formats.kernel_dump.model import NO_RECORDS, Offsets
from kdump_etl.decoders.formats.kernel_dump.stream import Stream

_CANDIDATES_TRIED = 8
_EDGE_RECORDS = 3
#: How far back to look for the original of unreadable bytes. Each gap costs a search of this much.
_ECHO_BYTES = 256 << 10


def identity(stream: Stream, at: int) -> bytes:
    """A record without its padding, which differs between two copies of one message."""
    tag, length = stream.head(at)
    record = stream.data[at : at + 8 + length]
    fixed = layout.FIFO.records[tag].itemsize
    if tag in layout.MESSAGE_TAGS:
        text_at = fixed - 8 + int.from_bytes(record[fixed - 8 : fixed], "little")
        return record[:text_at] + record[text_at:].partition(b"\0")[0]
    if tag == layout.TENSOR:
        return record[: fixed + (int.from_bytes(record[fixed - 4 : fixed], "little") or length)]
    return record


@dataclass
class Lap:
    """A finished lap, as the ring held it. Positions count back from its end, since its start may be lost."""

    stream: Stream
    runs: list[Offsets]
    replay: range
    #: Where its records end, in the file and in the ring.
    file_end: int
    size: int
    before: "Lap | None" = None

    @cached_property
    def _records(self) -> tuple[Offsets, Offsets]:
        offsets = np.concatenate([NO_RECORDS, *self.runs])
        positions = offsets - (self.file_end - self.size) + len(self.replay) * (offsets < self.replay.start)
        return offsets[positions >= 0], positions[positions >= 0]

    @cached_property
    def bounds(self) -> Offsets:
        return np.append(self._records[1], self.size)

    @cached_property
    def words(self) -> NDArray[np.uint64]:
        data, start = self.stream.data, max(self.file_end - self.size - len(self.replay), self.stream.dump.origin)
        image = data[start : self.replay.start] + data[max(start, self.replay.stop) : self.file_end]
        return np.frombuffer(image[-self.size :].rjust(self.size, b"\0"), "<u8", self.size // 8)

    @cached_property
    def _identities(self) -> list[bytes]:
        return [identity(self.stream, at) for at in self._records[0].tolist()]

    @cached_property
    def _unique_before(self) -> Offsets:
        seen = Counter(self._identities + (self.before._identities if self.before else []))
        return np.cumsum([0, *(seen[record] == 1 for record in self._identities)])

    def evidence(self, starts: Offsets, stops: Offsets) -> Offsets:
        """How many records in each of these stretches the kernel wrote only once."""
        first = np.searchsorted(self.bounds, starts).clip(max=len(self.bounds) - 1)
        past = (np.searchsorted(self.bounds, stops, "right") - 1).clip(min=0)
        return self._unique_before[past] - self._unique_before[first]

    def has_stamp(self, start: int, stop: int) -> bool:
        first, past = np.searchsorted(self.bounds, (start, stop))
        return bool((self.stream.dump.gather("<u4", self._records[0][first:past]) == layout.STAMP).any())


class ReplaySearch:
    """Looks for the replay in one lap, whose first byte is at `origin` and whose records seem to be `bounds`."""

    def __init__(self, last: Lap, ring_len: int, origin: int, bounds: Offsets) -> None:
        self._stream, self._last, self._ring_len, self._origin = last.stream, last, ring_len, origin
        self._stop = int(bounds[-1])
        words = self._stream.words(origin, last.size)
        starts = bounds[bounds < origin + len(words) * 8] - origin
        self._starts = starts[words[starts >> 3] == last.words[starts >> 3]]
        differing = np.append(np.flatnonzero(words != last.words[: len(words)]), len(words))
        #: From each of `_starts`, the lap equals the last one up to here.
        self._reaches = differing[np.searchsorted(differing, self._starts >> 3)] * 8

    def by_skip_record(self) -> range | None:
        """The replay, if the lap ends in a skip record: that stands further into the file by the replay's size."""
        bounds = self._last.bounds
        for size in self._implied_sizes():
            starts, reaches = self._starts, self._reaches
            fits = (starts + size <= reaches) & (bounds[np.searchsorted(bounds[:-1], starts + size)] == starts + size)
            starts, reaches = starts[fits], reaches[fits]
            if len(starts) > 1:
                # Within one match, the latest: the kernel's copy of a record has the same padding in the same place,
                # but the record after a replay belongs to another place.
                starts = starts[np.lexsort((-starts, reaches, -self._last.evidence(starts, starts + size)))]
            for start in starts[:_CANDIDATES_TRIED].tolist():
                if closes_lap(self._stream, self._end_without(start, start + size), self._ring_end(size)):
                    return self._in_file(start, start + size)
        return None

    def by_content(self, *, ring_is_known: bool) -> range | None:
        """The likeliest replay. An empty range means that records do repeat, and the kernel may have repeated them."""
        matches = self._longest_matches()
        if not matches:
            return None
        # The kernel may have repeated the records at a match's edges, which then are not part of the replay.
        fitting = [found for match in matches if (found := next(self._fitting_parts(*match), None))]
        is_forced = not self._ends_well(0, 0) and (ring_is_known or self._stream.claimed_end(self._stop) is None)
        if len(fitting) == 1 and (is_forced or (ring_is_known and self._last.has_stamp(*fitting[0]))):
            return self._in_file(*fitting[0])
        if likely := fitting or (matches if ring_is_known else []):
            evidence = self._last.evidence(*np.array(likely).T)
            if evidence.max() > 0 or (is_forced and fitting):
                return self._in_file(*likely[evidence.argmax()])
        return range(0)

    def may_hold_new_record(self, replay: range) -> bool:
        """Whether the lap is unfinished, and the replay opens with a record that the kernel is known to repeat."""
        start, bounds = replay.start - self._origin, self._last.bounds
        index = np.searchsorted(bounds, start)
        if self._ring_end(len(replay)) <= self._stream.end or bounds[index] != start:
            return False
        return not self._last.evidence(bounds[index : index + 1], bounds[index + 1 : index + 2])[0]

    def _fitting_parts(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        """Parts of a match without which the lap ends well, the likeliest first."""
        if start and self._ends_well(start, stop):
            yield start, stop
        bounds = self._last.bounds
        starts = self._starts[self._starts >= start][:_EDGE_RECORDS].tolist()
        stops = [stop, *bounds[bounds < stop][:-_EDGE_RECORDS:-1].tolist()]
        parts = [(first, past) for first in starts for past in stops if first < past]
        evidence = self._last.evidence(*np.array(parts).T)
        parts = [part for part, count in zip(parts, evidence, strict=True) if count == evidence[0]]
        # A ring wraps to make room for a record, so a replay seldom comes before the lap's first one.
        for part in sorted(parts, key=lambda part: (part[0] == 0, part[0] - part[1])):
            if self._ends_well(*part):
                yield part

    def _implied_sizes(self) -> Iterator[int]:
        words = self._stream.words(self._origin, 2 * self._ring_len)
        found = np.flatnonzero(words.astype(np.uint32) == layout.SKIP)
        sizes = found * 8 + 8 + (words[found] >> 32).view(np.int64) - self._ring_len
        return iter(dict.fromkeys(sizes[(sizes > 0) & (sizes <= self._last.size)][:_CANDIDATES_TRIED].tolist()))

    def _longest_matches(self) -> list[tuple[int, int]]:
        bounds, left = self._last.bounds, self._stream.end - self._origin
        stops = np.append(0, bounds)[np.searchsorted(bounds, self._reaches, "right")]
        stops[(self._reaches + 8 > left) & (left < self._last.size)] = left  # The file is cut inside the replay.
        whole = stops > self._starts
        stops, first = np.unique(stops[whole], return_index=True)
        starts = self._starts[whole][first]
        longest = np.argsort(starts - stops, kind="stable")[:_CANDIDATES_TRIED]
        return list(zip(starts[longest].tolist(), stops[longest].tolist(), strict=True))

    def _ends_well(self, start: int, stop: int) -> bool:
        """Whether the lap's records, without this stretch, lead to its end or to the file's."""
        stream, ring_end = self._stream, self._ring_end(stop - start)
        at = self._end_without(start, stop) if stop else self._stop
        if stop and not start and at == self._origin + stop == stream.end:
            return False  # A ring only wraps to make room for a record.
        if ring_end - at <= 8:
            return stream.is_boundary(min(ring_end, stream.end))
        if closes_lap(stream, at, ring_end):
            return True
        if end := stream.claimed_end(at):
            return end <= ring_end
        return stream.head(at)[0] != layout.SKIP and stream.is_boundary(at)

    def _end_without(self, start: int, stop: int) -> int:
        return int(self._stream.follow(self._origin + stop, self._ring_end(stop - start))[-1])

    def _ring_end(self, replayed: int) -> int:
        return self._origin + replayed + self._ring_len

    def _in_file(self, start: int, stop: int) -> range:
        return range(self._origin + start, self._origin + stop)


def closes_lap(stream: Stream, at: int, ring_end: int) -> bool:
    """Whether a skip record stands here that reaches exactly to the ring's end."""
    return stream.head(at) == (layout.SKIP, ring_end - at - 8)


def echo_end(stream: Stream, at: int, resume: int, ring_len: int) -> int | None:
    """Where a replay ends that starts inside a record, in a file that gives no ring positions.

    The unreadable bytes `at:resume` are then the tail of an earlier record, and what followed that follows again.
    """
    data, earliest = stream.data, max(stream.dump.start, at - min(2 * ring_len, _ECHO_BYTES))
    if resume - at > ring_len or (resume - at) % 8:
        return None
    source = data.rfind(data[at : stream.claimed_end(resume) or resume], earliest, at)
    if source < 0 and resume - at >= 16 and not stream.is_zeroed(at, resume):
        source = data.rfind(data[at:resume], earliest, at)
    if source < 0 or not stream.is_boundary(source + resume - at):
        return None
    shift = at - source
    while (end := stream.claimed_end(resume)) and end - shift <= at:
        if data[resume:end] != data[resume - shift : end - shift]:
            break
        resume = end
    return resume
