"""SIMT threads fill their records at once, so a drain can meet one that is unfinished.

The host then saves it and those after it, and saves them all again at its next drain.
"""

from kdump_etl.decoders.formats.kernel_dump import layout
from kdump_etl.decoders.formats.kernel_dump.stream import Stream

_COPIES_TRIED = 8


def _unfinished_end(stream: Stream, at: int) -> int | None:
    """The end of the unfinished record that starts here, if one does."""
    tag, length = stream.head(at)
    if tag == layout.SIMT_UNFINISHED and at + 8 + length <= stream.end:
        return at + 8 + length
    return stream.next_record(at + 8) if tag == 0 else None


def past_unfinished(stream: Stream, at: int) -> int:
    """The first offset from here that does not start an unfinished record."""
    while end := _unfinished_end(stream, at):
        at = end
    return at


def second_copy(stream: Stream, at: int, first: int, ring_len: int) -> int | None:
    """Where the records from the unfinished one at `at` start again. The next finished one is at `first`."""
    if not (end := stream.claimed_end(first)):
        return None
    record, found = stream.data[first:end], first
    for _ in range(_COPIES_TRIED):
        found = stream.data.find(record, found + 8, min(end + ring_len, stream.end))
        if found < 0:
            break
        if found - first >= end - at and _is_repeated(stream, at, found - first):
            return at + found - first
    return None


def _is_repeated(stream: Stream, at: int, size: int) -> bool:
    """Whether each finished record in this many bytes stands again that much further on."""
    data, stop = stream.data, at + size
    tag, length = stream.head(at)
    if not stream.is_boundary(stop) or (tag and stream.head(stop)[1] != length):
        return False
    while at < stop:
        if end := stream.claimed_end(at):
            if data[at:end] != data[at + size : end + size]:
                return False
        elif not (end := _unfinished_end(stream, at)):
            return False
        at = end
    return True
