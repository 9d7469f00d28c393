"""What the walkers of both containers are given, and what they give: runs of records, gathered into batches."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from kdump_etl.decoders.formats.kernel_dump.layout import Container, Meta
from kdump_etl.decoders.formats.kernel_dump.record_index import RecordIndex
from kdump_etl.decoders.support.base import Buffer
from kdump_etl.problems import Problem

Offsets = NDArray[np.int64]
NO_RECORDS: Offsets = np.empty(0, np.int64)
_BATCH_RECORDS, _BATCH_BYTES = 1 << 16, 16 << 20


class Report(Protocol):
    def __call__(self, problem: Problem, message: str, *, byte_offset: int) -> None: ...


@dataclass(slots=True)
class Dump:
    """A kernel dump that lies in `data[start:end]`. Every offset counts from the start of `data`."""

    data: Buffer
    start: int
    end: int
    container: Container
    report: Report
    name: str = ""
    #: Where its file begins, and the index of them all, if `data` is a pile of several files.
    origin: int = 0
    index: RecordIndex | None = None

    def gather(self, dtype: DTypeLike, offsets: Offsets) -> NDArray[Any]:
        """The item at each of these offsets, which need not be aligned."""
        size = np.dtype(dtype).itemsize
        at_every_byte = np.ndarray(max(len(self.data) - size + 1, 0), f"V{size}", self.data, strides=(1,))
        return at_every_byte[offsets].view(dtype)


@dataclass(eq=False, slots=True)
class Block:
    """Who wrote a stretch of records: a legacy slot, or a FIFO header."""

    byte_offset: int
    core_type: str | None
    core_id: int | None
    block_idx: int | None = None
    overflowed: bool | None = None
    is_stale: bool | None = None
    meta: Meta | None = None
    thread_id: int | None = None


class Run(NamedTuple):
    """Whole records of known tags, in the order written. Each block has at least one run, which may be empty."""

    block: Block
    offsets: Offsets


@dataclass(frozen=True)
class Batch:
    """Enough records for NumPy to be worth its while, and few enough to bound memory."""

    #: One dump, or those of a pile. They share their data, container and report, for which `dump` stands.
    dumps: list[Dump]
    blocks: list[Block]
    #: Index in `blocks` of each record.
    block_nos: Offsets
    offsets: Offsets

    @property
    def dump(self) -> Dump:
        return self.dumps[0]

    @cached_property
    def origins(self) -> Offsets:
        return np.array([dump.origin for dump in self.dumps])

    @cached_property
    def block_dump_nos(self) -> Offsets:
        """Index in `dumps` of each block."""
        return self.origins.searchsorted([block.byte_offset for block in self.blocks], "right") - 1

    @cached_property
    def block_offsets(self) -> Offsets:
        """Where each block lies in its own file."""
        return np.array([block.byte_offset for block in self.blocks]) - self.origins[self.block_dump_nos]

    @cached_property
    def dump_nos(self) -> Offsets:
        """Index in `dumps` of each record."""
        return self.block_dump_nos[self.block_nos]

    def file_offsets(self, indices: Offsets) -> Offsets:
        """Where these records lie in their own files."""
        return self.offsets[indices] - self.origins[self.dump_nos[indices]]

    @cached_property
    def tags(self) -> NDArray[np.uint32]:
        return self.dump.gather("<u4", self.offsets)

    def find(self, *tags: int) -> Offsets:
        """The indices of the records that have one of these tags."""
        return np.flatnonzero(np.logical_or.reduce([self.tags == tag for tag in tags]))

    def fields(self, tag: int, indices: Offsets) -> NDArray[np.void]:
        return self.dump.gather(self.dump.container.records[tag], self.offsets[indices])

    def of_block(self, name: str, kind: pa.DataType, indices: Offsets) -> pa.Array | pa.Scalar:
        """An attribute of each record's block, as a column."""
        values = [getattr(block, name) for block in self.blocks]
        if len(set(values)) == 1:
            return pa.scalar(values[0], kind)
        return pa.array(values, kind).take(self.block_nos[indices])


def batches(dumps: list[Dump], walk: Callable[[Dump], Iterable[Run]]) -> Iterator[Batch]:
    """Only a dump's own records count towards ending a batch, so a pile of small ones is one batch."""
    held: list[Run] = []
    for dump in dumps:
        count = size = 0
        for block, offsets in walk(dump):
            for first in range(0, len(offsets) or 1, _BATCH_RECORDS):
                piece = offsets[first : first + _BATCH_RECORDS]
                held.append(Run(block, piece))
                count += len(piece) + 1
                size += piece.item(-1) - piece.item(0) if len(piece) else 0
                if count >= _BATCH_RECORDS or size >= _BATCH_BYTES:
                    yield _joined(dumps, held)
                    held, count, size = [], 0, 0
    if held:
        yield _joined(dumps, held)


def _joined(dumps: list[Dump], runs: list[Run]) -> Batch:
    numbers = {block: number for number, block in enumerate(dict.fromkeys(run.block for run in runs))}
    block_nos = np.repeat([numbers[run.block] for run in runs], [len(run.offsets) for run in runs])
    return Batch(dumps, list(numbers), block_nos, np.concatenate([run.offsets for run in runs]))


def firsts(keys: Offsets) -> list[int]:
    """The index at which each distinct key first stands."""
    return np.unique(keys, return_index=True)[1].tolist()
