"""Small dumps that need no repair and no reordering. They come by the ten thousand, so their rows are made as columns.

Any other dump is left to `payloads`, which would give these the same rows.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from kdump_etl.decoders.formats.operator_dump.container import LENGTH, has_protobuf_header
from kdump_etl.decoders.formats.operator_dump.header import Header, header_of, text, typed_entry
from kdump_etl.decoders.formats.operator_dump.messages import decode_error, dump_data
from kdump_etl.decoders.formats.operator_dump.payloads import MAX_RANK, element_count, type_columns
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.ge_codes import HEADER_DTYPES
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.tensor_writer import BATCH_BYTES, BATCH_TENSORS
from kdump_etl.tables.tensors import TENSORS
from kdump_etl.tensors.dtypes import DTYPES, Array

SMALL_BYTES = 256 << 10
#: The columns that differ between tensors of one form.
_OWN_COLUMNS = ("role", "slot", "byte_offset", "address", "original_op_name", "original_slot")


class _Form(NamedTuple):
    """What tensors of one type, format, shape and size share. A model has few such forms."""

    columns: dict[str, Any]
    #: Without the padding that may follow the last element.
    element_bytes: int


class PlainDump(NamedTuple):
    #: It lists no entries.
    header: Header
    #: For each tensor: its elements, the columns of its form, and `_OWN_COLUMNS`.
    tensors: list[tuple[Any, ...]]


def plain_dump(source: Source) -> PlainDump | None:
    data = source.data
    if len(data) > SMALL_BYTES or not has_protobuf_header(source.head):
        return None
    start = end = LENGTH.size + LENGTH.unpack_from(data)[0]
    try:
        message = dump_data().FromString(data[LENGTH.size : end])
    except decode_error():
        return None
    if message.dfx_message or message.buffer or message.space:
        return None
    tensors = []
    for role, items in (("input", message.input[:]), ("output", message.output[:])):
        for slot, item in enumerate(items):
            form = _form(item.data_type, item.format, size := item.size, *item.shape.dim[:])
            if form is None or item.arg_index or len(item.original_shape.dim) > MAX_RANK:
                return None
            original_name = original_slot = None
            if role == "input":
                if item.input_type:
                    return None
            elif (original := item.original_op).name:
                original_name, original_slot = text(original.name), original.output_index
            elements = data[start : start + form.element_bytes]
            tensors.append(
                (elements, form.columns, role, slot, start, item.address or None, original_name, original_slot)
            )
            start += size
    return PlainDump(header_of(message, end, []), tensors) if tensors and start == len(data) else None


@lru_cache(maxsize=1 << 12)
def _form(dtype_code: int, format_word: int, size: int, *shape: int) -> _Form | None:
    entry = typed_entry("", size, HEADER_DTYPES.get(dtype_code), dtype_code, format_word, shape)
    if entry.dtype not in DTYPES or len(shape) > MAX_RANK:
        return None
    kind, count, columns = DTYPES[entry.dtype], element_count(entry), type_columns(entry)
    if not count or kind.bits < 8 or kind.size_bytes(count) > size or columns["may_include_padding"]:
        return None
    return _Form(columns | {"numel": count}, kind.size_bytes(count))


class Pile:
    """The tensors of plain dumps, held until they fill a batch."""

    def __init__(self, out: Output) -> None:
        self._out = out
        self._clear()

    def _clear(self) -> None:
        self._tensors: list[tuple[Any, ...]] = []
        #: For each file: its number, how many tensors it has, and the columns that those share.
        self._files: list[tuple[int, int, dict[str, Any]]] = []
        self._size_bytes = 0

    def add(self, dump: PlainDump, columns: dict[str, Any]) -> None:
        self._tensors += dump.tensors
        self._files.append((self._out.file_no, len(dump.tensors), columns))
        for tensor in dump.tensors:
            self._size_bytes += len(tensor[0])
        if self._size_bytes >= BATCH_BYTES or len(self._tensors) >= BATCH_TENSORS:
            self.flush()

    def flush(self) -> None:
        if not self._files:
            return
        tensors, (file_nos, counts, shared) = self._tensors, zip(*self._files, strict=True)
        self._clear()
        with self._out.decoding(file_nos):
            elements, forms, *own = zip(*tensors, strict=True)
            owners = np.repeat(np.arange(len(counts)), counts)
            _, firsts, form_nos = np.unique(list(map(id, forms)), return_index=True, return_inverse=True)
            columns = _columns(shared, owners) | _columns([forms[first] for first in firsts], form_nos)
            columns |= zip(_OWN_COLUMNS, own, strict=True)
            self._out.tensors.add_each(elements, np.array(file_nos)[owners], columns)


def _columns(rows: Sequence[dict[str, Any]], picks: Array) -> dict[str, Any]:
    """These rows as columns of `tensors`, each row as often as it is picked."""
    fields = [TENSORS.schema.field(name) for name in set().union(*rows)]
    picked = pa.array(rows, pa.struct(fields)).take(picks)
    return {field.name: picked.field(field.name) for field in fields}
