"""A batch of records as the columns of `kernel_blocks`, `prints`, `timestamps` and `tensors`."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.decoders.formats.kernel_dump import layout, messages
from kdump_etl.decoders.formats.kernel_dump.model import Batch, Block, Dump, Offsets
from kdump_etl.decoders.formats.kernel_dump.tensors import Tensors
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.model import INT, TEXT

Columns = dict[str, Any]
_NAMED_STAMPS, _STAMP_NAMES = pa.array(layout.STAMP_NAMES, pa.uint32()), pa.array(layout.STAMP_NAMES.values())
_POSITIONS = pa.array([*layout.POSITIONS, None])


def block_row(dump: Dump, block: Block) -> Columns:
    names = ("byte_offset", "core_type", "core_id", "block_idx", "overflowed", "is_stale")
    row = {name: getattr(block, name) for name in names}
    return row | {"container": dump.container.name, "block_dim": block.meta.block_dim if block.meta else None}


def _writer(batch: Batch, indices: Offsets, fields: np.ndarray[Any, np.dtype[np.void]]) -> Columns:
    is_stated = "block_idx" in (fields.dtype.names or ())
    return {
        "byte_offset": batch.offsets[indices],
        "core_type": batch.of_block("core_type", TEXT, indices),
        "core_id": batch.of_block("core_id", INT, indices),
        "block_idx": fields["block_idx"].astype(np.int64) if is_stated else batch.of_block("block_idx", INT, indices),
    }


def prints(batch: Batch) -> Iterator[Columns]:
    """Those of the core itself, then those of SIMT threads."""
    for tags in ((layout.PRINT, layout.ASSERT), (layout.LEGACY_SIMT_PRINT,), (layout.SIMT_PRINT, layout.SIMT_ASSERT)):
        if not len(indices := batch.find(*tags)):
            continue
        fields, offsets = batch.fields(tags[0], indices), batch.offsets[indices]
        sound, texts = messages.render(
            batch.dump, offsets, offsets + fields.itemsize - 8, offsets + 8 + fields["length"]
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
        yield columns


def timestamps(batch: Batch) -> Iterator[Columns]:
    if not len(indices := batch.find(layout.STAMP)):
        return
    fields = batch.fields(layout.STAMP, indices)
    columns = _writer(batch, indices, fields) | {
        "desc_id": fields["desc_id"].astype(np.int64),
        "name": _STAMP_NAMES.take(pc.index_in(fields["desc_id"].copy(), _NAMED_STAMPS)),
        "cycle": fields["cycle"].copy(),
        "pc": fields["pc"].copy(),
        "header_at": batch.of_block("byte_offset", INT, indices),
    }
    if batch.dump.container is layout.FIFO:
        entries = fields["entry"].copy()
        columns["entry_cycle"] = entries if entries.all() else pa.array(entries, mask=entries == 0)
    yield columns


class LaunchClock:
    """Says when the launch of a FIFO tensor began, which orders a block's tensors across the files of the cores."""

    def __init__(self) -> None:
        self._latest = 0

    def entries(self, batch: Batch) -> Offsets:
        """For each record, the entry of the stamp before it, or of the next if only that is its block's; else 0."""
        stamps, tensors = batch.find(layout.STAMP), batch.find(layout.TENSOR, layout.LARGE_HEAD)
        found = np.full(len(batch.offsets), self._latest)
        if batch.dump.container is layout.FIFO and len(stamps):
            own = batch.fields(layout.TENSOR, tensors)["block_idx"]
            following = np.searchsorted(stamps, tensors)
            before = batch.fields(layout.STAMP, stamps[(following - 1).clip(min=0)])
            after = batch.fields(layout.STAMP, stamps[following.clip(max=len(stamps) - 1)])
            is_ahead = (before["block_idx"] != own) & (after["block_idx"] == own)
            found[tensors] = np.where(is_ahead, after["entry"], before["entry"])
            self._latest = int(batch.fields(layout.STAMP, stamps[-1:])["entry"][0])
        return found


def add_tensors(out: Output, tensors: Tensors, entries: Offsets, given: Mapping[str, Any]) -> None:
    fields, ranks = tensors.fields, tensors.shapes[:, 0]
    dims = tensors.shapes[:, 1:][np.arange(layout.MAX_DIMS) < ranks[:, None]]
    columns = {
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
    data = memoryview(tensors.batch.dump.data)
    if tensors.pieces:
        row = pa.table(_as_arrays(columns)).to_pylist()[0]
        pieces = (data[start : start + size] for start, size in tensors.pieces)
        out.tensors.add(pieces, dtype=tensors.dtype, numel=int(tensors.numels[0]) if tensors.dtype else None, **row)
    else:
        out.tensors.add_many(data, tensors.starts, tensors.numels, dtype=tensors.dtype, **columns)


def _as_arrays(columns: Columns) -> Columns:
    return {name: pa.repeat(column, 1) if isinstance(column, pa.Scalar) else column for name, column in columns.items()}


def _lists(rows: np.ndarray[Any, Any]) -> pa.Array:
    return pa.ListArray.from_arrays(
        np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32), rows.astype(np.int64).ravel()
    )
