"""Where records lie, found for many at once.

Each record gives the place of the next, which would mean a step of Python for each. So NumPy lists every word of a
window that looks like a record's start, and Python only steps between the stretches of that list that chain up.
"""

from bisect import bisect_left, bisect_right
from functools import cache

import numpy as np
from numpy.typing import NDArray

from kdump_etl.decoders.formats.kernel_dump import layout
from kdump_etl.decoders.formats.kernel_dump.layout import Container
from kdump_etl.decoders.support.base import Buffer

#: With what is worked out from it, this fits the processor's cache.
_WINDOW_BYTES = 256 << 10
_WORTH_INDEXING = 4096
_LAST_SMALL_TAG = layout.LARGE_BODY


@cache
def lengths_by_tag(container: Container) -> dict[int, range]:
    """The lengths that a record of each tag can have."""
    return {
        tag: range(record.itemsize - 8, record.itemsize - 7 if tag in layout.FIXED_TAGS else 1 << 27)
        for tag, record in container.records.items()
    }


@cache
def _length_table(container: Container) -> NDArray[np.int64]:
    """`lengths_by_tag` as rows of start and stop. The last column stands for the SIMT tags."""
    tags = (*range(_LAST_SMALL_TAG + 1), layout.SIMT_PRINT)
    ranges = (lengths_by_tag(container).get(tag, range(0)) for tag in tags)
    return np.array([(lengths.start, lengths.stop) for lengths in ranges]).T.copy()


class RecordIndex:
    """Of the bytes before `end`. It only saves time: a record that it lacks is still found, in a step of its own."""

    def __init__(self, data: Buffer, end: int, container: Container) -> None:
        self._data, self._end, self._container = data, end, container
        self._window = range(0)

    def chain(self, at: int, limit: int) -> tuple[NDArray[np.int64], int] | None:
        """The starts of consecutive records between these offsets, and their end. The first must end by `limit`."""
        if at not in self._window:
            if self._end - at < _WORTH_INDEXING:
                return None
            self._index(at)
        starts, ends = self._starts.data, self._ends.data
        first = bisect_left(starts, at)
        if first == len(starts) or starts[first] != at:
            return None
        stop = bisect_right(ends, limit, first, self._chain_ends[bisect_right(self._chain_ends, first)])
        return self._starts[first:stop], ends[stop - 1]

    def _index(self, at: int) -> None:
        words = np.frombuffer(self._data, "<u8", min(_WINDOW_BYTES, self._end - at) // 8, at)
        tags = words.astype(np.uint32)
        found = np.flatnonzero((tags - np.uint32(1) < _LAST_SMALL_TAG) | (tags | 0x100000 == layout.SIMT_PRINT))
        lengths = (words[found] >> 32).view(np.int64)
        kinds = np.minimum(tags[found], _LAST_SMALL_TAG + 1).astype(np.intp)
        least, past = _length_table(self._container)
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
