"""The old variant: one bare `DumpData` message, with the payloads inside its entries.

Parsing it whole would copy every payload. So the fields are walked here, and only the small ones go to protobuf.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from math import prod
from typing import Any, NamedTuple

from kdump_etl.decoders.formats.operator_dump.container import MAX_HEADER_BYTES
from kdump_etl.decoders.formats.operator_dump.header import Header, from_message
from kdump_etl.decoders.formats.operator_dump.messages import MESSAGES, VERSION, decode_error, dump_data
from kdump_etl.decoders.support.base import Buffer, Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.tlv import DamageError
from kdump_etl.problems import MALFORMED, TRUNCATED
from kdump_etl.tensors.dtypes import DTYPES

_VARINT, _BYTES = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}
_DUMP_TIME = 2
#: The lists of entries by field number, in the order of `Header.entries`, each with the number of its `data` field.
_LISTS = {4: ("input", 4), 3: ("output", 5), 5: ("buffer", 2), 8: ("space", 2)}
#: The keys of version, time, output and input: one of them comes first.
_FIRST_BYTES = b"\x0a\x10\x1a\x22"
_OPENING = re.compile(rb"\x0a\x03[01]\.\d(?:\x10[\x80-\xff]{0,9}[\0-\x7f])?[\x1a\x22][\x80-\xff]{0,9}[\0-\x7f]\x08")
_FIELDS_TO_RECOGNISE = 64


class _CutError(DamageError):
    pass


class _Field(NamedTuple):
    number: int
    wire_type: int
    #: The key starts at `offset`, and the value runs from `start` to `end`.
    offset: int
    start: int
    end: int


def is_inline(source: Source) -> bool:
    """Much parses as protobuf. So it takes a version before a typed entry, or a payload just the size of its shape."""
    if source.head[0] not in _FIRST_BYTES or source.head.startswith(b"\x0a\x03" + VERSION):
        return False
    if _OPENING.match(source.head):
        return True
    fields = []
    with suppress(DamageError):
        for field in islice(_fields(source.data, 0, len(source.data)), _FIELDS_TO_RECOGNISE):
            if field.number not in MESSAGES["DumpData"] or (field.wire_type == _VARINT) != (field.number == _DUMP_TIME):
                break
            fields.append(field)
    if not any(field.number in _LISTS for field in fields):
        return False
    return any(
        entry.size == DTYPES[entry.dtype].size_bytes(prod(entry.shape[:8])) > 0
        for entry in _parse(source.data, iter(fields))[0].entries
        if entry.dtype in DTYPES and entry.shape is not None
    )


def read_inline_header(source: Source, out: Output) -> Header:
    header, damages = _parse(source.data, _fields(source.data, 0, len(source.data)))
    for damage in damages:
        out.problem(TRUNCATED if isinstance(damage, _CutError) else MALFORMED, str(damage), byte_offset=damage.offset)
    return header


def _parse(data: Buffer, fields: Iterator[_Field]) -> tuple[Header, list[DamageError]]:
    """The header up to the first damage. An entry's slot is its place in its list, so none can be skipped."""
    message, damages, budget = dump_data()(), [], MAX_HEADER_BYTES
    payloads: dict[int, list[_Field | None]] = {number: [] for number in _LISTS}
    try:
        for field in fields:
            is_entry = field.number in _LISTS and field.wire_type == _BYTES
            payload = _payload(data, field) if is_entry else None
            gap = (payload.offset, payload.end) if payload else (field.end, field.end)
            budget -= field.end - field.offset - (gap[1] - gap[0])
            if budget < 0:
                raise DamageError(field.offset, f"apart from payloads the file has over {MAX_HEADER_BYTES:,} bytes")
            try:
                if is_entry:
                    _append(message, field.number, data[field.start : gap[0]] + data[gap[1] : field.end])
                    payloads[field.number].append(payload)
                else:
                    message.MergeFromString(data[field.offset : field.end])
            except decode_error():
                raise DamageError(field.offset, f"field {field.number} of DumpData is damaged") from None
    except DamageError as damage:
        damages.append(damage)
    header = from_message(message, None)
    for entry, payload in zip(header.entries, (item for items in payloads.values() for item in items), strict=True):
        entry.start, entry.size = (payload.start, payload.end - payload.start) if payload else (None, 0)
    return header, damages


def _append(message: Any, number: int, encoded: bytes) -> None:
    entries = getattr(message, _LISTS[number][0])
    entry = getattr(dump_data()(), _LISTS[number][0]).add()  # Apart, so that a damaged one is not half added.
    entry.MergeFromString(encoded)
    entries.append(entry)


def _payload(data: Buffer, entry: _Field) -> _Field | None:
    wanted = (_LISTS[entry.number][1], _BYTES)
    try:
        fields = islice(_fields(data, entry.start, entry.end), _FIELDS_TO_RECOGNISE)
        return next((field for field in fields if field[:2] == wanted), None)
    except _CutError as cut:
        raise DamageError(cut.offset, f"inside an entry, {cut}") from None


def _fields(data: Buffer, offset: int, end: int) -> Iterator[_Field]:
    while offset < end:
        key, start = _varint(data, offset, end)
        number, wire_type = divmod(key, 8)
        if wire_type == _VARINT:
            size = _varint(data, start, end)[1] - start
        elif wire_type == _BYTES:
            size, start = _varint(data, start, end)
        else:
            size = _FIXED_SIZES.get(wire_type, -1)
        if size < 0 or not number:
            raise DamageError(offset, f"expected a protobuf field, but found the key {key:#x}")
        if size > end - start:
            raise _CutError(offset, f"field {number} needs {size:,} bytes, but {end - start:,} are left")
        yield _Field(number, wire_type, offset, start, start + size)
        offset = start + size


def _varint(data: Buffer, offset: int, end: int) -> tuple[int, int]:
    """The number, and where it ends."""
    number = 0
    for index, byte in enumerate(data[offset : min(offset + 10, end)]):
        number |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return number, offset + index + 1
    raise (_CutError if offset + 10 > end else DamageError)(offset, "a number has no end")
