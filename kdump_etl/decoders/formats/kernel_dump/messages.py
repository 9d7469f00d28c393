"""Renders the message of each print and assert in a batch. Those with the same format are rendered together."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.decoders.formats.kernel_dump import printf
from kdump_etl.decoders.formats.kernel_dump.model import Dump, Offsets, firsts
from kdump_etl.decoders.formats.kernel_dump.printf_columns import Slots, convert_column, joined
from kdump_etl.decoders.formats.kernel_dump.problems import BAD_FORMAT
from kdump_etl.problems import MALFORMED
from kdump_etl.tensors.chunks import groups

_WORTH_A_COLUMN = 24
_PROBE_BYTES, _PROBES = 64, 4


def render(dump: Dump, dump_nos: Offsets, records: Offsets, tables: Offsets, ends: Offsets) -> tuple[Offsets, pa.Array]:
    """The indices of the records that hold a message, and those messages. `tables` is where their slots start."""
    table_bytes = dump.gather("<i8", tables)
    is_sound = (table_bytes >= 8) & (table_bytes % 8 == 0) & (table_bytes < ends - tables)
    for index in np.flatnonzero(~is_sound).tolist():
        message = f"a print's format is said to be {table_bytes[index]} bytes into {ends[index] - tables[index]}"
        dump.report(MALFORMED, message, byte_offset=int(records[index]))
    sound = np.flatnonzero(is_sound)
    records, tables, ends, table_bytes = records[sound], tables[sound], ends[sound], table_bytes[sound]
    rendered, order = [], []
    for text, members in _by_format(_strings(dump, tables + table_bytes, ends), table_bytes):
        form = printf.parse(text, int(table_bytes[members[0]]) // 8 - 1)
        if form.flaw:
            message = f"the format {text.decode(errors='replace')[:80]!r} {form.flaw}"
            for first in firsts(dump_nos[sound[members]]):
                dump.report(BAD_FORMAT, message, byte_offset=int(records[members[first]]))
        rendered.append(_Group(dump, form, tables[members], ends[members]).messages())
        order.append(members)
    if not order:
        return sound, pa.array([], pa.string())
    places = np.empty(len(sound), np.intp)
    places[np.concatenate(order)] = np.arange(len(sound))
    return sound, _as_text(pa.concat_arrays(rendered)).take(places)


def _by_format(formats: pa.Array, table_bytes: Offsets) -> Iterator[tuple[bytes, Offsets]]:
    encoded = pc.dictionary_encode(formats)
    texts = encoded.dictionary.to_pylist()
    for number, members in groups(encoded.indices.to_numpy()):
        sizes = table_bytes[members]
        if len(members) == 1 or sizes.min() == sizes.max():
            yield texts[number], members
        else:
            yield from ((texts[number], members[indices]) for _, indices in groups(sizes))


def _as_text(messages: pa.Array) -> pa.Array:
    try:
        return messages.cast(pa.string())
    except pa.ArrowInvalid:
        return pa.array([message.decode(errors="replace") for message in messages.to_pylist()], pa.string())


def _string_end(dump: Dump, start: int, end: int) -> int:
    found = dump.data.find(b"\0", start, end)
    return end if found < 0 else found


def _strings(dump: Dump, starts: Offsets, ends: Offsets) -> pa.Array:
    """The text from each start to the next NUL, or to the record's end. Records are in the order of the file."""
    if len(starts) < _WORTH_A_COLUMN:
        spans = zip(starts.tolist(), ends.tolist(), strict=True)
        return pa.array([dump.data[start : _string_end(dump, start, end)] for start, end in spans], pa.binary())
    stops, open_ones = starts.copy(), np.arange(len(starts))
    for _ in range(_PROBES):
        probed = open_ones[stops[open_ones] + _PROBE_BYTES <= len(dump.data)]
        is_nul = dump.gather(f"V{_PROBE_BYTES}", stops[probed]).view(np.uint8).reshape(-1, _PROBE_BYTES) == 0
        lengths = is_nul.argmax(axis=1)
        is_open = (lengths == 0) & ~is_nul[:, 0]
        stops[probed] += lengths + is_open * _PROBE_BYTES
        open_ones = np.concatenate([probed[is_open], open_ones[len(probed) :]])
    for index in open_ones.tolist():
        stops[index] = _string_end(dump, stops[index], ends[index])
    # An array over the file itself, in which strings and the gaps between them take turns.
    edges = np.column_stack([starts, np.minimum(stops, ends)]).ravel()
    buffers = [None, pa.py_buffer(edges), pa.py_buffer(dump.data)]
    alternating = pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, buffers)
    return alternating.take(np.arange(0, len(edges), 2)).cast(pa.binary())


class _Group:
    """Records that have one format, and as many slots."""

    def __init__(self, dump: Dump, form: printf.Format, tables: Offsets, ends: Offsets) -> None:
        self._dump, self._form, self._tables, self._ends = dump, form, tables, ends
        self._specifiers = [piece for piece in form.pieces if isinstance(piece, printf.Specifier)]
        self._slot_count = sum(specifier.slots for specifier in self._specifiers)

    def messages(self) -> pa.Array:
        if not self._specifiers:
            return pa.repeat(pa.scalar(printf.render(self._form, [], bytes)), len(self._tables))
        slots = (
            self._dump.gather(f"V{8 * self._slot_count}", self._tables + 8).view("<u8").reshape(-1, self._slot_count)
        )
        if len(slots) < _WORTH_A_COLUMN or self._slot_count > len(self._specifiers):
            rows = zip(slots.tolist(), self._tables.tolist(), self._ends.tolist(), strict=True)
            return pa.array([self._message(*row) for row in rows], pa.binary())
        pieces, columns = [], enumerate(np.ascontiguousarray(slots.T))
        for piece in self._form.pieces:
            if isinstance(piece, bytes):
                pieces.append(pa.scalar(piece))
            else:
                index, column = next(columns)
                pieces += convert_column(piece, self._string_column(index, column) if piece.kind == b"s" else column)
        return joined(pieces)

    def _message(self, slots: list[int], table: int, end: int) -> bytes:
        def string_of(index: int) -> bytes:
            start = table + 8 * (index + 1) + slots[index]
            if start >= end:
                self._report_string(table)
                return b""
            return self._dump.data[start : _string_end(self._dump, start, end)]

        return printf.render(self._form, slots, string_of)

    def _string_column(self, index: int, distances: Slots) -> pa.Array:
        places = self._tables + 8 * (index + 1)
        room = (self._ends - places).view(np.uint64)
        for table in self._tables[distances >= room].tolist():
            self._report_string(table)
        return _strings(self._dump, places + np.minimum(distances, room).view(np.int64), self._ends)

    def _report_string(self, table: int) -> None:
        self._dump.report(BAD_FORMAT, "a %s argument points outside its record, and is left out", byte_offset=table)
