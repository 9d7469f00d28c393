"""The tensors in a batch: where their data lies, and which shape is theirs."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from kdump_etl.decoders.formats.kernel_dump import layout
from kdump_etl.decoders.formats.kernel_dump.layout import LARGE_BODY, LARGE_HEAD, MAX_DIMS, SHAPE, TENSOR
from kdump_etl.decoders.formats.kernel_dump.model import Batch, Block, Dump, Offsets, firsts
from kdump_etl.decoders.formats.kernel_dump.problems import SHAPE_DISTRUSTED, SHAPE_MISMATCH
from kdump_etl.problems import MALFORMED, TRUNCATED, UNKNOWN_DTYPE, Problem
from kdump_etl.tensors.chunks import groups
from kdump_etl.tensors.dtypes import stored_type

#: A row is the rank, then eight dimensions. Rank 0 means no shape.
Shapes = NDArray[np.int64]


@dataclass
class Tensors:
    """Tensors of one type, as columns. `numels` counts bytes if the type is unknown."""

    batch: Batch
    indices: Offsets
    fields: NDArray[np.void]
    dtype: str | None
    shapes: Shapes
    starts: Offsets
    numels: Offsets
    #: The data of a large tensor, which comes alone, as (start, size). `starts` is then of no use.
    pieces: list[tuple[int, int]] = field(default_factory=list)


@dataclass
class _Large:
    head: Tensors
    length: int
    dump_no: int
    received: int = 0


class TensorReader:
    """Reads the batches of a dump or pile in order: a shape or a large tensor can reach from one into the next."""

    def __init__(self, dump: Dump) -> None:
        self._dump = dump
        self._waiting_shape: tuple[Block, Shapes] | None = None
        self._large: _Large | None = None
        self._reported: set[object] = set()

    def read(self, batch: Batch) -> Iterator[Tensors]:
        indices = batch.find(SHAPE, TENSOR, LARGE_HEAD)
        tags, shapes = batch.tags[indices], self._announced_shapes(batch, indices)
        if (is_plain := tags == TENSOR).any():
            yield from self._plain(batch, indices[is_plain], shapes[is_plain])
        for index in batch.find(LARGE_HEAD, LARGE_BODY).tolist():
            if self._large and self._large.dump_no != batch.dump_nos[index]:
                self.finish()
            if batch.tags[index] == LARGE_HEAD:
                self._begin_large(batch, index, shapes[np.searchsorted(indices, [index])])
            yield from self._add_piece(batch, index)

    def finish(self) -> None:
        """Report a large tensor that never got all its pieces."""
        large, self._large = self._large, None
        if large and large.received < large.length:
            message = f"a large tensor breaks off after {large.received} of its {large.length} bytes"
            self._dump.report(TRUNCATED, message, byte_offset=int(large.head.batch.offsets[large.head.indices[0]]))

    def _announced_shapes(self, batch: Batch, indices: Offsets) -> Shapes:
        """For each of these shape and tensor records, the shape record just before it in its block."""
        shapes = np.zeros((len(indices) + 1, 1 + MAX_DIMS), np.int64)
        if not len(indices):
            return shapes[:-1]
        block_nos, announcing = batch.block_nos[indices], np.flatnonzero(batch.tags[indices] == SHAPE)
        shapes[announcing + 1] = _shapes_of(batch.fields(SHAPE, indices[announcing]))
        shapes[np.flatnonzero(np.diff(block_nos)) + 1] = 0
        if self._waiting_shape and self._waiting_shape[0] is batch.blocks[block_nos[0]]:
            shapes[0] = self._waiting_shape[1]
        self._waiting_shape = batch.blocks[block_nos[-1]], shapes[-1].copy()
        return shapes[:-1]

    def _plain(self, batch: Batch, indices: Offsets, shapes: Shapes) -> Iterator[Tensors]:
        fields, offsets = batch.fields(TENSOR, indices), batch.offsets[indices]
        room, stated = fields["length"].astype(np.int64) + 8 - fields.itemsize, fields["size"].astype(np.int64)
        for code, members in groups(fields["data_type"]):
            dtype = self._dtype(code, batch, indices[members])
            kind, sizes = stored_type(dtype), stated[members]
            numels = np.where(sizes > 0, sizes, room[members]) * 8 // kind.bits
            if self._dump.container is layout.LEGACY:  # It counts elements, which says nothing of an unknown type.
                numels = np.where(sizes > 0, sizes, numels) if dtype else room[members]
            fits = kind.size_bytes(numels) <= room[members]
            for member, needed in zip(members[~fits].tolist(), kind.size_bytes(numels[~fits]).tolist(), strict=True):
                message = f"a tensor claims {needed} bytes, and its record has {room[member]}"
                self._dump.report(MALFORMED, message, byte_offset=int(offsets[member]))
            if len(members := members[fits]):
                starts = offsets[members] + fields.itemsize
                own = batch.fields(TENSOR, indices[members])
                yield self._shaped(Tensors(batch, indices[members], own, dtype, shapes[members], starts, numels[fits]))

    def _dtype(self, code: int, batch: Batch, indices: Offsets) -> str | None:
        if code not in layout.DTYPES:
            for index in indices[firsts(batch.dump_nos[indices])].tolist():
                message = f"tensors of data type {code} are kept as raw bytes"
                self._report_once(UNKNOWN_DTYPE, code, message, batch, index)
        return layout.DTYPES.get(code)

    def _report_once(self, problem: Problem, subject: int, message: str, batch: Batch, index: int) -> None:
        if (key := (int(batch.dump_nos[index]), problem, subject)) not in self._reported:
            self._reported.add(key)
            self._dump.report(problem, message, byte_offset=int(batch.offsets[index]))

    def _shaped(self, tensors: Tensors) -> Tensors:
        batch, shapes = tensors.batch, tensors.shapes
        if self._dump.container is layout.FIFO:
            has_own = tensors.fields["dim"] > 0
            shapes[has_own] = _shapes_of(tensors.fields)[has_own]
        if tensors.dtype is None or not shapes[:, 0].any():
            return tensors
        sizes = shapes[:, 1:].prod(axis=1, dtype=np.float64)
        differing = np.flatnonzero((shapes[:, 0] > 0) & (sizes != tensors.numels))
        overflowed = np.array([bool(block.overflowed) for block in batch.blocks])
        is_doubtful = overflowed[batch.block_nos[tensors.indices[differing]]]
        subjects = batch.dump_nos[tensors.indices[differing]] << 32 | tensors.fields["desc"][differing]
        for first in firsts(subjects * 2 + is_doubtful):
            self._report_shape(tensors, int(differing[first]), is_doubtful[first])
        shapes[differing[is_doubtful], 0] = 0
        return tensors

    def _report_shape(self, tensors: Tensors, row: int, is_doubtful: bool) -> None:
        problem, desc = SHAPE_DISTRUSTED if is_doubtful else SHAPE_MISMATCH, int(tensors.fields["desc"][row])
        rank, *dims = tensors.shapes[row].tolist()
        message = f"desc {desc} has {tensors.numels[row]} elements, and is given the shape {dims[:rank]}"
        self._report_once(problem, desc, message, tensors.batch, tensors.indices[row])

    def _begin_large(self, batch: Batch, index: int, shapes: Shapes) -> None:
        indices, at = np.array([index]), int(batch.offsets[index])
        fields, large = batch.fields(LARGE_HEAD, indices), self._large
        if large and 0 < large.received < large.length and fields[0] == large.head.fields[0]:
            (first, size), again = large.head.pieces[0], at + fields.itemsize
            if self._dump.data[first : first + size] == self._dump.data[again : again + size]:
                return  # A replay of the first piece.
        self.finish()
        dtype, length = self._dtype(int(fields["data_type"][0]), batch, indices), int(fields["tensor_length"][0])
        numel = min(length, len(self._dump.data)) * 8 // stored_type(dtype).bits
        head = Tensors(batch, indices, fields, dtype, shapes, indices, np.array([numel]))
        self._large = _Large(head, length, batch.dump_nos[index])

    def _add_piece(self, batch: Batch, index: int) -> Iterator[Tensors]:
        fields, at, large = batch.fields(batch.tags[index], np.array([index])), int(batch.offsets[index]), self._large
        length, offset, size = (int(fields[name][0]) for name in ("tensor_length", "tensor_offset", "size"))
        if size > int(fields["length"][0]) + 8 - fields.itemsize or offset + size > length + layout.MAX_PADDING:
            self._dump.report(MALFORMED, f"a piece of a large tensor cannot have {size} bytes", byte_offset=at)
        elif large is None or large.length != length:
            self._dump.report(MALFORMED, "a piece of a large tensor lacks the piece that starts it", byte_offset=at)
        elif offset <= large.received < (end := min(offset + size, length)):
            large.head.pieces.append((at + fields.itemsize + large.received - offset, end - large.received))
            large.received = end
            if end == length:
                yield self._shaped(large.head)


def _shapes_of(fields: NDArray[np.void]) -> Shapes:
    ranks = np.where(fields["dim"] <= MAX_DIMS, fields["dim"], 0)[:, None]
    return np.hstack([ranks, np.where(np.arange(MAX_DIMS) < ranks, fields["shape"], 1)], dtype=np.int64)
