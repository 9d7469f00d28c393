"""A batch of records as the columns of `kernel_blocks`, `prints`, `timestamps` and `tensors`."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.decoders.formats.kernel_dump import layout, messages, reader
from kdump_etl.decoders.formats.kernel_dump.model import Batch, Dump, Offsets
from kdump_etl.decoders.formats.kernel_dump.tensors import TensorReader, Tensors
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.kernel import KERNEL_BLOCKS, PRINTS, TIMESTAMPS
from kdump_etl.tables.model import INT, TEXT

Columns = dict[str, Any]
_NAMED_STAMPS, _STAMP_NAMES = pa.array(layout.STAMP_NAMES, pa.uint32()), pa.array(layout.STAMP_NAMES.values())
_POSITIONS = pa.array([*layout.POSITIONS, None])


def writes(dumps: list[Dump], file_nos: list[int], out: Output, **tensor_columns: Any) -> Iterator[Callable[[], None]]:
    """The calls that give these dumps' rows to the output. Each dump is of the file with the same place in the list."""
    tensor_reader, clock, last_block, files = TensorReader(dumps[0]), _LaunchClock(), None, np.array(file_nos)
    for batch in reader.read(dumps):
        first_new, last_block = int(batch.blocks[0] is last_block), batch.blocks[-1]
        blocks = _blocks(batch, first_new) | {"op_type": pa.scalar(tensor_columns.get("op_type"), TEXT)}
        yield partial(out.batch, KERNEL_BLOCKS, blocks, file_nos=files[batch.block_dump_nos[first_new:]])
        for table, found in ((PRINTS, prints(batch)), (TIMESTAMPS, _timestamps(batch))):
            for indices, columns in found:
                yield partial(out.batch, table, columns, file_nos=files[batch.dump_nos[indices]])
        entries = clock.entries(batch)
        for tensors in tensor_reader.read(batch):
            # A large tensor may have begun in an earlier batch.
            own = entries[tensors.indices] if tensors.batch is batch else entries[:1]
            columns = _tensor_columns(tensors, own, tensor_columns)
            yield partial(_add_tensors, out, tensors, columns, files[tensors.batch.dump_nos[tensors.indices]])
    tensor_reader.finish()


def _blocks(batch: Batch, first: int) -> Columns:
    blocks = batch.blocks[first:]
    names = ("core_type", "core_id", "block_idx", "overflowed", "is_stale")
    return {
        "byte_offset": batch.block_offsets[first:],
        **{name: [getattr(block, name) for block in blocks] for name in names},
        "container": pa.scalar(batch.dump.container.name),
        "block_dim": [block.meta.block_dim if block.meta else None for block in blocks],
    }


def _writer(batch: Batch, indices: Offsets, fields: np.ndarray[Any, np.dtype[np.void]]) -> Columns:
    is_stated = "block_idx" in (fields.dtype.names or ())
    return {
        "byte_offset": batch.file_offsets(indices),
        "core_type": batch.of_block("core_type", TEXT, indices),
        "core_id": batch.of_block("core_id", INT, indices),
        "block_idx": fields["block_idx"].astype(np.int64) if is_stated else batch.of_block("block_idx", INT, indices),
    }


def prints(batch: Batch) -> Iterator[tuple[Offsets, Columns]]:
    """Those of the core itself, then those of SIMT threads, each with the indices of their records."""
    for tags in ((layout.PRINT, layout.ASSERT), (layout.LEGACY_SIMT_PRINT,), (layout.SIMT_PRINT, layout.SIMT_ASSERT)):
        if not len(indices := batch.find(*tags)):
            continue
        fields, offsets = batch.fields(tags[0], indices), batch.offsets[indices]
        sound, texts = messages.render(
            batch.dump, batch.dump_nos[indices], offsets, offsets + fields.itemsize - 8, offsets + 8 + fields["length"]
        )
        if len(sound) < len(indices):
            indices, fields = indices[sound], fields[sound]
        is_assert = (fields["tag"] == layout.ASSERT) | (fields["tag"] == layout.SIMT_ASSERT)
        columns = _writer(batch, indices, fields) | {"is_assert": is_assert, "message": texts}
        if tags[0] == layout.SIMT_PRINT:
            columns["block_idx"] = fields["block_xyz"][:, 0].astype(np.int64)
            columns["simt_block"], columns["thread_idx"] = _lists(fields["block_xyz"]), _lists(fields["thread_idx"])
        elif tags[0] == layout.LEGACY_SIMT_PRINT:
            threads = [None if block.thread_id is None else [block.thread_id, 0, 0] for block in batch.blocks]
            columns["thread_idx"] = pa.array(threads, pa.list_(INT)).take(batch.block_nos[indices])
        yield indices, columns


def _timestamps(batch: Batch) -> Iterator[tuple[Offsets, Columns]]:
    if not len(indices := batch.find(layout.STAMP)):
        return
    fields = batch.fields(layout.STAMP, indices)
    columns = _writer(batch, indices, fields) | {
        "desc_id": fields["desc_id"].astype(np.int64),
        "name": _STAMP_NAMES.take(pc.index_in(fields["desc_id"].copy(), _NAMED_STAMPS)),
        "cycle": fields["cycle"].copy(),
        "pc": fields["pc"].copy(),
        "header_at": batch.block_offsets[batch.block_nos[indices]],
    }
    if batch.dump.container is layout.FIFO:
        entries = fields["entry"].copy()
        columns["entry_cycle"] = entries if entries.all() else pa.array(entries, mask=entries == 0)
    yield indices, columns


class _LaunchClock:
    """Says when the launch of a FIFO tensor began, which orders a block's tensors across the files of the cores."""

    def __init__(self) -> None:
        self._latest = 0

    def entries(self, batch: Batch) -> Offsets:
        """For each record, the entry of the stamp before it, or of the next if only that is its block's; else 0."""
        stamps, tensors = batch.find(layout.STAMP), batch.find(layout.TENSOR, layout.LARGE_HEAD)
        found = np.full(len(batch.offsets), self._latest)
        if batch.dump.container is layout.FIFO and len(stamps):
            dump_nos, stamp_dump_nos = batch.dump_nos[tensors], batch.dump_nos[stamps]
            first, last = stamp_dump_nos.searchsorted(dump_nos), stamp_dump_nos.searchsorted(dump_nos, "right") - 1
            has_stamps = first <= last
            tensors, first, last = tensors[has_stamps], first[has_stamps], last[has_stamps]
            own = batch.fields(layout.TENSOR, tensors)["block_idx"]
            following = np.searchsorted(stamps, tensors)
            before = batch.fields(layout.STAMP, stamps[np.maximum(following - 1, first)])
            after = batch.fields(layout.STAMP, stamps[np.minimum(following, last)])
            is_ahead = (before["block_idx"] != own) & (after["block_idx"] == own)
            found[tensors] = np.where(is_ahead, after["entry"], before["entry"])
            self._latest = int(batch.fields(layout.STAMP, stamps[-1:])["entry"][0])
        return found


def _tensor_columns(tensors: Tensors, entries: Offsets, given: Mapping[str, Any]) -> Columns:
    fields, ranks = tensors.fields, tensors.shapes[:, 0]
    dims = tensors.shapes[:, 1:][np.arange(layout.MAX_DIMS) < ranks[:, None]]
    return {
        "sequence_no": pa.array(entries, mask=entries == 0),
        **{name: pa.scalar(value) for name, value in {"origin": "kernel_dump", **given}.items() if value is not None},
        **_writer(tensors.batch, tensors.indices, fields),
        "desc_id": fields["desc"].astype(np.int64),
        "position": _POSITIONS.take(np.minimum(fields["position"], len(layout.POSITIONS))),
        "address": fields["addr"].astype(np.uint64),
        "dtype_code": fields["data_type"].astype(np.int64),
        "shape": pa.ListArray.from_arrays(
            np.append(0, ranks.cumsum()).astype(np.int32), dims, mask=pa.array(ranks == 0)
        ),
    }


def _add_tensors(out: Output, tensors: Tensors, columns: Columns, file_nos: Offsets) -> None:
    data = memoryview(tensors.batch.dump.data)
    if tensors.pieces:
        row = pa.table(_as_arrays(columns)).to_pylist()[0]
        pieces = (data[start : start + size] for start, size in tensors.pieces)
        with out.as_file(int(file_nos[0])):
            out.tensors.add(pieces, dtype=tensors.dtype, numel=int(tensors.numels[0]) if tensors.dtype else None, **row)
    else:
        out.tensors.add_many(data, tensors.starts, tensors.numels, dtype=tensors.dtype, file_nos=file_nos, **columns)


def _as_arrays(columns: Columns) -> Columns:
    return {name: pa.repeat(column, 1) if isinstance(column, pa.Scalar) else column for name, column in columns.items()}


def _lists(rows: np.ndarray[Any, Any]) -> pa.Array:
    return pa.ListArray.from_arrays(
        np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32), rows.astype(np.int64).ravel()
    )
