"""Small dumps, piled up in one buffer. A call of NumPy or Arrow costs as much as a few hundred records do."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from kdump_etl.decoders.formats.kernel_dump import rows
from kdump_etl.decoders.formats.kernel_dump.layout import Container
from kdump_etl.decoders.formats.kernel_dump.model import Dump
from kdump_etl.decoders.formats.kernel_dump.record_index import RecordIndex
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import Problem

#: Such a dump has too few records to fill a batch, so its rows do not depend on the dumps beside it.
SMALL_BYTES = 256 << 10
_PILE_BYTES = 2 << 20
#: Zeros after each dump, so that a look past its end sees nothing of the next.
_GAP_BYTES = 64


class _File(NamedTuple):
    file_no: int
    source: Source


class Piles:
    """One pile for each container."""

    def __init__(self, out: Output) -> None:
        self._out = out
        self._files: defaultdict[Container, list[_File]] = defaultdict(list)
        self._size_bytes = 0

    def add(self, source: Source, container: Container) -> None:
        self._files[container].append(_File(self._out.file_no, source))
        self._size_bytes += len(source.data)
        if self._size_bytes >= _PILE_BYTES:
            self.flush()

    def flush(self) -> None:
        piles, self._files, self._size_bytes = self._files, defaultdict(list), 0
        for container, files in piles.items():
            try:
                writes = self._writes(files, container)
            except Exception:
                # No row is written yet, so each file is tried alone. A problem that is reported twice is listed once.
                writes = []
                for file in files:
                    with self._out.decoding([file.file_no]):
                        writes += self._writes([file], container)
            with self._out.decoding([file.file_no for file in files]):
                for write in writes:
                    write()

    def _writes(self, files: list[_File], container: Container) -> list[Callable[[], None]]:
        return list(rows.writes(self._piled(files, container), [file.file_no for file in files], self._out))

    def _piled(self, files: list[_File], container: Container) -> list[Dump]:
        pieces, origins = [], [0]
        for _, source in files:
            gap = bytes(_GAP_BYTES + -len(source.data) % 8)
            pieces += [source.data, gap]
            origins.append(origins[-1] + len(source.data) + len(gap))
        data = b"".join(pieces)

        def report(problem: Problem, message: str, *, byte_offset: int) -> None:
            number = bisect_right(origins, byte_offset) - 1
            with self._out.as_file(files[number].file_no):
                self._out.problem(problem, message, byte_offset=byte_offset - origins[number])

        index = RecordIndex(data, len(data), container)
        return [
            Dump(data, origin, origin + len(source.data), container, report, source.basename, origin, index)
            for origin, (_, source) in zip(origins, files, strict=False)
        ]
