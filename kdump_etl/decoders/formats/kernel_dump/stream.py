"""Finds the records of a stream, and finds them again after damage."""

import re

import numpy as np
from numpy.typing import NDArray

from kdump_etl.decoders.formats.kernel_dump import layout
from kdump_etl.decoders.formats.kernel_dump.layout import TLV
from kdump_etl.decoders.formats.kernel_dump.model import Dump, Offsets
from kdump_etl.decoders.formats.kernel_dump.problems import UNKNOWN_RECORD
from kdump_etl.decoders.formats.kernel_dump.record_index import RecordIndex, lengths_by_tag
from kdump_etl.problems import MALFORMED, TRUNCATED

_FOLLOWED_BYTES = 1 << 20
#: The tag, then a length below 128 MiB.
_RECORD_START = re.compile(rb"(?=(?:[\x01-\x0c]\0\0\0|\x0f\x0f[\xe0\xf0]\xf0)...[\0-\x07])", re.DOTALL)


class Stream:
    """The records that lie before `end`."""

    def __init__(self, dump: Dump, end: int) -> None:
        self.dump, self.data, self.end = dump, dump.data, end
        self._lengths = lengths_by_tag(dump.container)
        self._index = dump.index or RecordIndex(dump.data, end, dump.container)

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
            if chain := self._index.chain(at, limit):
                pieces += [singles, chain[0]] if singles else [chain[0]]
                singles, at = [], chain[1]
            else:
                singles.append(at)
                at = end
        return np.concatenate([*pieces, [*singles, at]])

    def words(self, at: int, size: int) -> NDArray[np.uint64]:
        return np.frombuffer(self.data, "<u8", min(size, self.end - at) // 8, at)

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
            if inside < at < self.follow(inside, at + _FOLLOWED_BYTES)[-1]:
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
