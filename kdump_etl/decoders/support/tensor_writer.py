"""Takes tensors from decoders, and gives each its id, statistics, digest and stored values."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise, repeat
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_128, xxh3_128_hexdigest

from kdump_etl.decoders.support.rows import RowOutput
from kdump_etl.tables.tensors import TENSOR_VALUES, TENSORS
from kdump_etl.tensors import statistics
from kdump_etl.tensors.chunks import WORD_BYTES, chunk_columns, groups, matrix, padded, windows
from kdump_etl.tensors.dtypes import RAW, Array, DType, stored_type
from kdump_etl.tensors.statistics import PIECE

#: Tensors are gathered until they fill this, and a larger one is cut into stretches of this size.
BATCH_BYTES = TENSOR_VALUES.row_group_bytes
BATCH_TENSORS = 1 << 15
_ORDINAL_DIGITS = 8
#: Where a gathered tensor lies, and whose it is. `type_no` indexes the writer's list of type names.
_PLACE = np.dtype([(name, np.int64) for name in ("file_no", "ordinal", "type_no", "start", "numel")])


class TensorWriter:
    """Fills `tensors` and `tensor_values`. Small tensors are gathered, across files, and measured together."""

    def __init__(self, out: RowOutput) -> None:
        self._out = out
        self._file_ids = pa.array([file.file_id for file in out.files], pa.string())
        self._tensors_in_file = [0] * len(out.files)
        self._type_nos: dict[str | None, int] = {}
        self._keeps_values = out.options.keep_values
        self._clear()

    @contextmanager
    def without_values(self) -> Iterator[None]:
        """Of the tensors added meanwhile, only the statistics and the digest are kept."""
        self.flush()
        self._keeps_values = False
        try:
            yield
        finally:
            self.flush()
            self._keeps_values = self._out.options.keep_values

    def _clear(self) -> None:
        #: Unpacked elements, each tensor starting on a word: this is already the stored form.
        self._held = bytearray()
        self._count = 0
        self._rows: list[dict[str, Any]] = []
        self._row_places: list[tuple[int, ...]] = []
        self._batches: list[tuple[Mapping[str, Any], Array]] = []

    def add(self, data: Any, *, dtype: str | None, numel: int | None, **columns: Any) -> None:
        """Add one tensor of the current file. `columns` are columns of `tensors`.

        `data` holds the logical elements, little-endian, row-major and packed: a buffer, an iterator of consecutive
        buffers of any sizes, or None if the input has no values. Bytes past `numel` elements are ignored. If the type
        has no known width, all of `data` is kept as raw bytes.
        """
        self.add_row(data, columns | {"dtype": dtype, "numel": numel})

    def add_row(self, data: Any, row: dict[str, Any]) -> None:
        """`add`, with all its keywords in a dict that the caller gives up. That spares copying them."""
        kind, numel = stored_type(row["dtype"]), row["numel"]
        if data is None:
            self._out.row(TENSORS, **row, tensor_id=self._next_id(), has_values=False)
            return
        if kind is RAW:
            row.pop("size_bytes", None)  # Nothing else says how many bytes were stored.
        if hasattr(data, "__next__"):
            stretches = _stretches(data, kind, numel)
        else:
            data = _as_bytes(data)
            count = len(data) if kind is RAW or numel is None else numel
            if count * kind.width <= BATCH_BYTES:
                self._gather(data, count, kind, row)
                return
            stretches = _stretches(iter([data]), kind, numel)
        first = next(stretches)
        if first.nbytes < BATCH_BYTES:
            self._gather(kind.pack(first).data, len(first), kind, row)
        else:
            self._stream(first, stretches, kind, row)

    def add_many(
        self,
        buffer: Any,
        offsets: Any,
        numels: Any,
        *,
        dtype: str | None,
        file_nos: Array | None = None,
        **columns: Any,
    ) -> None:
        """Add tensors of one type that start at these bytes of a buffer. For raw bytes, `numels` counts bytes.

        Each column is a NumPy or Arrow array with an item per tensor, or a `pa.Scalar`. The tensors are of the current
        file, unless `file_nos` gives that of each. A file's tensors must then stand together.
        """
        kind, data = stored_type(dtype), np.frombuffer(_as_bytes(buffer), np.uint8)
        offsets, numels = np.asarray(offsets, np.int64), np.asarray(numels, np.int64)
        file_nos = np.full(len(offsets), self._out.file_no) if file_nos is None else file_nos
        sizes = padded(numels * kind.width)
        alone = (sizes > BATCH_BYTES) | (kind.bits < 8)
        batch_nos = (np.cumsum(sizes) // BATCH_BYTES) + np.arange(len(sizes)) // BATCH_TENSORS
        edges = np.flatnonzero((np.diff(batch_nos) > 0) | alone[1:] | alone[:-1]) + 1
        for start, end in pairwise([0, *edges.tolist(), len(sizes)] if len(sizes) else []):
            part = {name: _slice(column, start, end) for name, column in columns.items()}
            if alone[start]:
                tensor = data[offsets[start] :][: kind.size_bytes(numels[start])]
                numel = None if kind is RAW else int(numels[start])
                with self._out.as_file(int(file_nos[start])):
                    self.add(tensor, dtype=dtype, **{"numel": numel} | {name: _only(part[name]) for name in part})
            else:
                self._gather_many(data, offsets[start:end], numels[start:end], file_nos[start:end], dtype, part)

    def add_each(self, elements: Sequence[bytes], file_nos: Array, columns: dict[str, Any]) -> None:
        """Add about a batch of small tensors, of any types whose elements fill whole bytes.

        `dtype` and `numel` must be among the columns, as Arrow arrays. A file's tensors must stand together.
        """
        sizes, dtypes = padded(np.array(list(map(len, elements)))), columns["dtype"].dictionary_encode()
        type_nos = np.array(list(map(self._type_no, dtypes.dictionary.to_pylist())))[dtypes.indices.to_numpy()]
        digests = pa.array(list(map(xxh3_128_hexdigest, elements)), pa.string())
        words = b"".join(map(bytes.ljust, elements, sizes.tolist(), repeat(b"\0")))
        starts, numels = np.cumsum(sizes) - sizes, columns["numel"].to_numpy()
        self._hold(words, starts, numels, type_nos, file_nos, columns | {"digest": digests})

    def flush(self) -> None:
        """Measure and pass on the gathered tensors."""
        held, batches = np.frombuffer(self._held, np.uint8), self._batches
        if self._rows:
            columns = {name: [row.get(name) for row in self._rows] for name in set().union(*self._rows)}
            batches.append((columns, np.array(self._row_places, _PLACE)))
        self._clear()
        if not batches:
            return
        places, names = np.concatenate([places for _, places in batches]), list(self._type_nos)
        kinds = [stored_type(name) for name in names]
        ordinals = pc.utf8_lpad(pa.array(places["ordinal"]).cast(pa.string()), _ORDINAL_DIGITS, "0")
        ids = pc.binary_join_element_wise(self._file_ids.take(places["file_no"]), ordinals, "-")
        is_numeric = np.array([kind.is_numeric for kind in kinds])[places["type_no"]]
        measured = {"tensor_id": ids, **self._measured(_summaries(held, places, kinds), is_numeric)}
        given = self._out.joined(TENSORS, [(columns, group["file_no"]) for columns, group in batches])
        self._out.batch(TENSORS, given | measured, file_nos=places["file_no"])
        if self._keeps_values:
            order = np.lexsort((places["numel"], places["start"]))
            places, widths = places[order], np.array([kind.width for kind in kinds])
            owners, chunks = chunk_columns(held, places["numel"], widths[places["type_no"]])
            chunks["tensor_id"] = ids.take(order[owners])
            chunks["dtype"] = pa.array(names, pa.string()).take(places["type_no"][owners])
            self._out.batch(TENSOR_VALUES, chunks, file_nos=places["file_no"][owners])

    def _reserve(self, file_no: int, count: int) -> int:
        """The ordinal of the first of some more tensors of a file."""
        first = self._tensors_in_file[file_no]
        self._tensors_in_file[file_no] = first + count
        return first

    def _next_id(self) -> str:
        file_no = self._out.file_no
        return f"{self._out.files[file_no].file_id}-{self._reserve(file_no, 1):0{_ORDINAL_DIGITS}d}"

    def _next_ordinals(self, file_nos: Array) -> Array:
        starts = np.flatnonzero(np.diff(file_nos, prepend=-1))
        counts = np.diff(starts, append=len(file_nos))
        firsts = list(map(self._reserve, file_nos[starts].tolist(), counts.tolist()))
        return np.repeat(firsts - starts, counts) + np.arange(len(file_nos))

    def _type_no(self, name: str | None) -> int:
        return self._type_nos.setdefault(name, len(self._type_nos))

    def _gather(self, data: memoryview, count: int, kind: DType, row: dict[str, Any]) -> None:
        """Take the first `count` elements of packed data."""
        size, file_no = kind.size_bytes(count), self._out.file_no
        if not 0 <= size <= len(data):
            raise ValueError(f"{len(data)} bytes cannot hold {count} elements of {kind.name}")
        packed = unpacked = data[:size]
        if kind.bits < 8:
            elements = kind.unpack_bits(data, count)
            packed, unpacked = kind.pack(elements).data, elements.data  # That clears the spare bits.
        row.setdefault("size_bytes", size)
        row["digest"] = xxh3_128_hexdigest(packed)
        self._rows.append(row)
        self._row_places.append(
            (file_no, self._reserve(file_no, 1), self._type_no(row["dtype"]), len(self._held), count)
        )
        self._held += unpacked
        if spare := -len(unpacked) % WORD_BYTES:
            self._held += bytes(spare)
        self._gathered(1)

    def _gather_many(
        self, data: Array, offsets: Array, numels: Array, file_nos: Array, dtype: str | None, columns: dict[str, Any]
    ) -> None:
        kind = stored_type(dtype)
        sizes = kind.size_bytes(numels)
        ends = np.cumsum(padded(sizes))
        starts, copied = ends - padded(sizes), np.zeros(ends[-1], np.uint8)
        for size, members in groups(sizes):
            windows(copied, size)[starts[members]] = windows(data, size)[offsets[members]]
        view, spans = data.data, zip(offsets.tolist(), (offsets + sizes).tolist(), strict=True)
        digests = pa.array([xxh3_128_hexdigest(view[start:end]) for start, end in spans], pa.string())
        known = {"size_bytes": sizes, "dtype": pa.scalar(dtype, pa.string()), "numel": None if kind is RAW else numels}
        stored = {"digest": digests, "size_bytes": sizes} if kind is RAW else {"digest": digests}
        self._hold(copied.data, starts, numels, self._type_no(dtype), file_nos, known | columns | stored)

    def _hold(
        self, words: Any, starts: Array, numels: Array, type_nos: Array | int, file_nos: Array, columns: dict[str, Any]
    ) -> None:
        """Take tensors that start at these bytes of `words`, which is in the stored form."""
        places = np.empty(len(starts), _PLACE)
        places["file_no"], places["ordinal"] = file_nos, self._next_ordinals(file_nos)
        places["type_no"], places["start"], places["numel"] = type_nos, starts + len(self._held), numels
        self._batches.append((columns, places))
        self._held += words
        self._gathered(len(starts))

    def _gathered(self, count: int) -> None:
        self._count += count
        if len(self._held) >= BATCH_BYTES or self._count >= BATCH_TENSORS:
            self.flush()

    def _stream(self, first: Array, rest: Iterator[Array], kind: DType, row: dict[str, Any]) -> None:
        """Pass on a tensor that may not fit in memory."""
        self.flush()  # Values stay in the order of their ids.
        tensor_id, digest, count = pa.scalar(self._next_id()), xxh3_128(), 0
        pieces: list[Array] = []
        elements: Array | None = first
        while elements is not None:
            digest.update(kind.pack(elements).data)
            if kind.is_numeric and len(elements):
                pieces.append(np.concatenate(_piece_summaries(elements, kind)))
            if self._keeps_values:
                _, chunks = chunk_columns(elements.view(np.uint8), np.array([len(elements)]), kind.width)
                chunks["first_idx"] += count
                self._out.batch(TENSOR_VALUES, chunks | {"tensor_id": tensor_id, "dtype": pa.scalar(row["dtype"])})
            count += len(elements)
            elements = next(rest, None)
        row = {"size_bytes": kind.size_bytes(count), **row, "digest": digest.hexdigest()}
        measured = self._measured(statistics.combine(pieces), np.array([kind.is_numeric]))
        self._out.row(TENSORS, **row | {name: _only(measured[name]) for name in measured}, tensor_id=tensor_id.as_py())

    def _measured(self, summaries: Array, is_numeric: Array) -> dict[str, Any]:
        figures, no_figures = statistics.figures(summaries), summaries["finite_count"] == 0
        sums = figures.pop("position_sums").ravel()
        bounds = np.arange(0, len(sums) + 1, statistics.POSITION_SUMS, dtype=np.int32)
        return {
            **{name: pa.array(column, mask=no_figures) for name, column in figures.items()},
            **{name: pa.array(summaries[name], mask=~is_numeric) for name in statistics.COUNTS},
            **{n: pa.array(summaries[n], mask=summaries[n] == statistics.NOWHERE) for n in statistics.PLACES},
            "position_sums": pa.ListArray.from_arrays(bounds, sums, mask=pa.array(no_figures)),
            "has_values": pa.scalar(self._keeps_values),
        }


def _summaries(held: Array, places: Array, kinds: list[DType]) -> Array:
    found = statistics.blank(len(places))
    for key, members in groups(places["numel"] * len(kinds) + places["type_no"]):
        numel, kind = key // len(kinds), kinds[key % len(kinds)]
        if not numel or not kind.is_numeric:
            continue
        starts = places["start"][members]
        if numel > PIECE:
            for member, start in zip(members, starts, strict=True):
                elements = np.frombuffer(held, kind.holder, numel, start)
                found[member] = statistics.combine(_piece_summaries(elements, kind))[0]
        else:
            for at in range(0, len(members), step := PIECE // numel):
                rows = matrix(held, starts[at : at + step], numel, kind)
                found[members[at : at + step]] = statistics.summarise(rows, kind)
    return found


def _piece_summaries(elements: Array, kind: DType) -> list[Array]:
    return [statistics.summarise(elements[None, at : at + PIECE], kind) for at in range(0, len(elements), PIECE)]


def _stretches(buffers: Iterator[Any], kind: DType, numel: int | None) -> Iterator[Array]:
    """Unpacked elements in stretches of exactly `BATCH_BYTES`, then a shorter one, which may be empty."""
    length = BATCH_BYTES // kind.width
    size, left = kind.size_bytes(length), statistics.NOWHERE if kind is RAW or numel is None else numel
    carried = bytearray()
    for data in map(_as_bytes, buffers):
        while left >= length and len(carried) + len(data) >= size:
            head, data = data[: size - len(carried)], data[size - len(carried) :]
            yield kind.unpack_bits(carried + head if carried else head, length)
            carried, left = bytearray(), left - length
        carried += data[: size - len(carried)]
    yield kind.unpack_bits(carried, len(carried) if kind is RAW else left)


def _as_bytes(data: Any) -> memoryview:
    if isinstance(data, np.ndarray):  # The types of ml_dtypes cannot be seen through a memoryview.
        return np.ascontiguousarray(data).reshape(-1).view(np.uint8).data
    return memoryview(data).cast("B")


def _slice(column: Any, start: int, end: int) -> Any:
    return column if column is None or isinstance(column, pa.Scalar) else column[start:end]


def _only(column: Any) -> Any:
    """The value of a column of one row."""
    value = column if column is None or isinstance(column, pa.Scalar) else column[0]
    return value.as_py() if isinstance(value, pa.Scalar) else value
