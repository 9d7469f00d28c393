"""Finds any number of fixed texts in one pass over the bytes, at about a gigabyte a second."""

import threading
from collections.abc import Callable, Iterable
from functools import cached_property

import hyperscan
import numpy as np
from numpy.typing import NDArray

from kdump_etl.decoders.support.base import Buffer

_STEP_BYTES = 256 << 10


class Literals:
    """Each find costs a Python call, so the texts should be rare."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = tuple(dict.fromkeys(texts))
        self._of_thread = threading.local()

    def find(self, data: bytes | memoryview) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Every occurrence, in no promised order: its index in `texts`, and the offset just after it."""
        found: list[int] = []
        add = found.append
        self._scan(data, lambda index, _start, end, _flags, _context: add(end << 16 | index))
        packed = np.array(found, np.int64)
        return packed & 0xFFFF, packed >> 16

    def held_by(self, data: bytes) -> frozenset[str]:
        """The texts that stand in the data."""
        found: set[str] = set()
        self._scan(data, lambda index, _start, _end, _flags, _context: found.add(self.texts[index]))
        return frozenset(found)

    def any_in(self, data: Buffer) -> bool:
        """Whether one of the texts stands in a file of any size."""
        overlap = max(len(text.encode()) for text in self.texts)
        return any(
            self.held_by(data[start : start + _STEP_BYTES + overlap]) for start in range(0, len(data), _STEP_BYTES)
        )

    @cached_property
    def _database(self) -> hyperscan.Database:
        database = hyperscan.Database()
        database.compile([text.encode() for text in self.texts], list(range(len(self.texts))), literal=True)
        return database

    def _scan(self, data: bytes | memoryview, on_find: Callable[[int, int, int, int, object], None]) -> None:
        # Threads cannot share the working memory of a search.
        if not (scratch := getattr(self._of_thread, "scratch", None)):
            scratch = self._of_thread.scratch = hyperscan.Scratch(self._database)
        self._database.scan(data, on_find, scratch=scratch)  # type: ignore[type-var]  # It takes any buffer.
