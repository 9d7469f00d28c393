"""Finds the lines that match any number of patterns, in one pass over the bytes."""

from array import array
from collections.abc import Collection, Iterable
from functools import cached_property

import hyperscan
import numpy as np
from numpy.typing import NDArray

from kdump_etl.decoders.support.literals import Literals

Indices = NDArray[np.int64]


def any_of(*texts: str) -> str:
    """The pattern for these fixed texts."""
    return "\n".join("".join(f"\\x{byte:02x}" for byte in text.encode()) for text in texts)


def line_ends(data: bytes) -> Indices:
    """Where each line's LF stands, or would stand."""
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    return ends if data.endswith(b"\n") else np.append(ends, len(data))


class Patterns(Literals):
    """They have no lookaround, and match bytes. The time is linear whatever the line. `$` stands before a LF only.

    As for `grep`, each line of a pattern is an alternative. Those compile far sooner than ones joined by `|`.
    """

    def __init__(self, patterns: Iterable[str], first_only: Collection[str] = ()) -> None:
        super().__init__(patterns)
        self._first_only = first_only

    def lines_in(self, data: bytes) -> dict[str, Indices]:
        """For each pattern that matches, the indices of its lines, in order."""
        found = array("q")
        add = found.append
        self._scan(data, lambda index, _start, end, _flags, _context: add(end << 8 | index))
        if not found:
            return {}
        packed = np.frombuffer(found, np.int64)
        which, ends = packed.astype(np.uint8), line_ends(data)
        return {
            self.texts[index]: np.flatnonzero(np.bincount(ends.searchsorted((packed[which == index] >> 8) - 1)))
            for index in np.flatnonzero(np.bincount(which))
        }

    @cached_property
    def _database(self) -> hyperscan.Database:
        database = hyperscan.Database()
        parts = [(part.encode(), index) for index, text in enumerate(self.texts) for part in text.split("\n")]
        flags = [
            hyperscan.HS_FLAG_MULTILINE | hyperscan.HS_FLAG_SINGLEMATCH * (self.texts[index] in self._first_only)
            for _, index in parts
        ]
        database.compile([part for part, _ in parts], [index for _, index in parts], flags=flags)
        return database
