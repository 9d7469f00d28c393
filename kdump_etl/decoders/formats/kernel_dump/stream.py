"""Finds the records of a stream, and finds them again after damage."""

import re
from bisect import bisect_left, bisect_right
from functools import cache

import numpy as np
from numpy.typing import NDArray

from kdump_etl.decoders.formats.kernel_dump import layout
from kdump_etl.decoders.formats.kernel_dump.layout import TLV, Container
from kdump_etl.decoders.formats.kernel_dump.model import NO_RECORDS, Dump, Offsets
from kdump_etl.decoders.formats.kernel_dump.problems import UNKNOWN_RECORD
from kdump_etl.problems import MALFORMED, TRUNCATED

_INDEX_BYTES = 1 << 20
_WORTH_INDEXING = 4096
_LAST_SMALL_TAG = layout.LARGE_BODY
#: The tag, then a length below 128 MiB.
_RECORD_START = re.compile(rb"(?=(?:[\x01-\x0c]\0\0\0|\x0f\x0f[\xe0\xf0]\xf0)...[\0-\x07])", re.DOTALL)


@cache
def _lengths(container: Container) -> dict[int, range]:
    """The lengths that a record of each tag can have."""
    return {
        tag: range(record.itemsize - 8, record.itemsize - 7 if tag in layout.FIXED_TAGS else 1 << 27)
        for tag, record in container.records.items()
    }


@cache
def _length_table(container: Container) -> NDArray[np.int64]:
    """`_lengths` as rows of start and stop, by tag. The last column stands for the SIMT tags."""
    ranges = (_lengths(container).get(tag, range(0)) for tag in (*range(_LAST_SMALL_TAG + 1), layout.SIMT_PRINT))
    return np.array([(lengths.start, lengths.stop) for lengths in ranges]).T.copy()


class Stream:
    """The records that lie before `end`.

    Each record gives the place of the next, which would mean a step of Python for each. So NumPy lists every word of a
    window that looks like a record's start, and Python only steps between the stretches of that list that chain up.
    """

    def __init__(self, dump: Dump, end: int) -> None:
        self.dump, self.data, self.end = dump, dump.data, end
        self._lengths = _lengths(dump.container)
        self._window = range(0)
        self._starts = self._ends = NO_RECORDS
        self._chain_ends: list[int] = []

    def head(self, at: int) -> tuple[int, int]:
        """The tag and length at an offset; -1 for both where they are cut."""
        return TLV.unpack_from(self.data, at) if at + 8 <= self.end else (-1, -1)

    def claimed_end(self, at: int) -> int | None:
        """Where the record at this offset says that it ends, if its tag is known and its length suits the tag."""
        tag, length = self.head(at)
        return at + 8 + length if length in self._lengths.get(tag, ()) else None

    def follow(self, at: int, limit: int) -> Offsets:
        """The starts of the consecutive records between these offsets, and then the end of the last."""
        limit = min(limit, self.end)
        pieces: list[Offsets | list[int]] = []
        singles: list[int] = []
        while (end := self.claimed_end(at)) and end <= limit:
            if at not in self._window and self.end - at >= _WORTH_INDEXING:
                self._index(at)
            starts, ends = self._starts.data, self._ends.data
            first = bisect_left(starts, at)
            if first < len(starts) and starts[first] == at:
                stop = bisect_right(ends, limit, first, self._chain_ends[bisect_right(self._chain_ends, first)])
                pieces += [singles, self._starts[first:stop]] if singles else [self._starts[first:stop]]
                singles, at = [], ends[stop - 1]
            else:
                singles.append(at)
                at = end
        return np.concatenate([*pieces, [*singles, at]])

    def words(self, at: int, size: int) -> NDArray[np.uint64]:
        return np.frombuffer(self.data, "<u8", min(size, self.end - at) // 8, at)

    def _index(self, at: int) -> None:
        words = self.words(at, _INDEX_BYTES)
        tags = words.astype(np.uint32)
        found = np.flatnonzero((tags - np.uint32(1) < _LAST_SMALL_TAG) | (tags | 0x100000 == layout.SIMT_PRINT))
        lengths = (words[found] >> 32).view(np.int64)
        kinds = np.minimum(tags[found], _LAST_SMALL_TAG + 1).astype(np.intp)
        least, past = _length_table(self.dump.container)
        suits = (lengths >= least[kinds]) & (lengths < past[kinds]) & (lengths & 7 == 0)
        found = found[suits]
        following = found + 1 + (lengths[suits] >> 3)
        # Data that only looks like a record would break a chain, but hardly ever has another leading to it.
        is_led_to = np.zeros(len(words) + 1, bool)
        is_led_to[np.minimum(following, len(words))] = True
        kept = is_led_to[found]
        self._window = range(at, at + len(words) * 8)
        self._starts, self._ends = at + found[kept] * 8, at + following[kept] * 8
        self._chain_ends = [*(np.flatnonzero(self._starts[1:] != self._ends[:-1]) + 1).tolist(), len(self._starts)]

    def is_sound(self, at: int) -> bool:
        """Whether a whole record starts here, with fields that agree with its length."""
        end = self.claimed_end(at)
        if end is None or end > self.end:
            return False
        tag = self.head(at)[0]
        record = self.dump.container.records[tag]
        fields, spare = np.frombuffer(self.data, record, 1, at)[0], end - at - record.itemsize
        if tag in layout.MESSAGE_TAGS:
            return fields["fmt_offset"] % 8 == 0 and 0 < fields["fmt_offset"] < spare + 8
        if tag in layout.FIXED_TAGS:
            return tag != layout.SHAPE or fields["dim"] <= layout.MAX_DIMS
        if self.dump.container is layout.LEGACY or not fields["size"]:
            return tag == layout.TENSOR and fields["data_type"] < 64 and fields["position"] < len(layout.POSITIONS)
        return 0 <= spare - int(fields["size"]) < layout.MAX_PADDING

    def is_boundary(self, at: int) -> bool:
        """Whether a record could end here, going by what comes next."""
        if at + 8 > self.end:
            return at <= self.end
        return (
            self.claimed_end(at) is not None
            or self.head(at)[0] in (layout.SKIP, layout.SIMT_UNFINISHED)
            or self.data[at + layout.MAGIC_OFFSET : at + layout.MAGIC_OFFSET + 2] == layout.FIFO_MAGIC
        )

    def next_record(self, at: int, stop: int | None = None) -> int:
        """The first offset from here that convincingly starts a record, else the end."""
        for match in _RECORD_START.finditer(self.data, at, min(self.end, (stop or self.end) + 7)):
            end = self.claimed_end(match.start())
            if end and self.is_boundary(end) and self.is_sound(match.start()):
                return match.start()
        return self.end

    def resume(self, bounds: Offsets) -> tuple[Offsets, int]:
        """For records that lead to something else: those of them that can be trusted, and where records go on."""
        at = int(bounds[-1])
        tag, length = self.head(at)
        if tag > 0 and tag not in self._lengths and length % 8 == 0 and self.is_boundary(at + 8 + length):
            return bounds, at + 8 + length
        if len(bounds) > 1:
            # A wrong length, or lost bytes, make the last record reach over sound ones.
            inside = self.next_record(int(bounds[-2]) + 8, at)
            if inside < at < self.follow(inside, at + _INDEX_BYTES)[-1]:
                return bounds[:-1], inside
        return bounds, self.next_record(at + 1)

    def report_gap(self, at: int, resume: int) -> None:
        """Say why these bytes gave no record."""
        tag, length = self.head(at)
        size = resume - at
        if tag not in self._lengths and 0 < tag < 256 and size == 8 + length:
            problem, message = UNKNOWN_RECORD, f"skipped a record of unknown tag {tag}, with {length} bytes"
        elif resume == self.end and self.is_zeroed(at, resume):
            problem, message = UNKNOWN_RECORD, f"the last {size} bytes are zeros, not records"
        elif resume == self.dump.end and tag < 0:
            problem, message = TRUNCATED, f"the dump ends {size} bytes into a record's header"
        elif resume == self.dump.end and (self.claimed_end(at) or tag == layout.SKIP):
            problem, message = TRUNCATED, f"a record of tag {tag} needs {8 + length} bytes, and {size} are left"
        else:
            found = self.data[at : min(at + 8, resume)].hex(" ")
            problem, message = MALFORMED, f"expected a record, found {found}; skipped {size} bytes"
        self.dump.report(problem, message, byte_offset=at)

    def is_zeroed(self, at: int, stop: int) -> bool:
        return not np.frombuffer(self.data, np.uint8, stop - at, at).any()
