"""The tag-length-value lists that nano dumps and `.dbg` files share.

Source: `nano_dbg_desc.h` and `tlv.h` in CANN 9.1's graph engine. Little-endian and packed.
"""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from kdump_etl.decoders.support.base import Buffer

MAGIC = b"\x5a" * 4
U32 = struct.Struct("<I")
TAG_AND_LENGTH = struct.Struct("<II")
#: Tags of a task's tensor lists.
INPUTS, OUTPUTS = 4, 5
# Each record ends in the length of its nested TLVs.
_TENSOR_FIELDS = {
    INPUTS: (struct.Struct("<iii QQQ I"), "data_type format addr_type addr offset size"),
    OUTPUTS: (
        struct.Struct("<iii iii QQQ I"),
        "data_type format addr_type original_index original_data_type original_format addr offset size",
    ),
}
_SHAPE, _ORIGINAL_SHAPE, _ORIGINAL_NAME = range(3)


class DamageError(Exception):
    """A length or count does not fit the value that encloses it."""

    def __init__(self, offset: int, message: str) -> None:
        super().__init__(message)
        self.offset = offset


class Span(NamedTuple):
    """Some bytes of a file, which keep their place in it."""

    data: Buffer
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def text(self) -> str:
        return self.data[self.start : self.end].decode(errors="replace")

    def split(self, size: int, what: str) -> tuple["Span", "Span"]:
        """The first bytes, and the rest."""
        if size > self.size:
            raise DamageError(self.start, f"{what} needs {size:,} bytes, but {max(self.size, 0):,} are left")
        return Span(self.data, self.start, self.start + size), Span(self.data, self.start + size, self.end)

    def unpack(self, layout: struct.Struct, what: str) -> tuple[tuple[Any, ...], "Span"]:
        """The first fields, and the rest."""
        _, rest = self.split(layout.size, what)
        return layout.unpack_from(self.data, self.start), rest

    def record(self, layout: struct.Struct, what: str) -> tuple[list[Any], "Span", "Span"]:
        """Fields that end in a length; the bytes of that length; and the rest."""
        (*fields, length), rest = self.unpack(layout, what)
        return fields, *rest.split(length, f"the content of {what}")


class TensorRecord(NamedTuple):
    data_type: int
    format: int
    addr_type: int
    addr: int
    offset: int
    size: int
    shape: tuple[int, ...]
    original_shape: tuple[int, ...]
    original_name: str | None
    original_index: int | None = None
    original_data_type: int | None = None
    original_format: int | None = None


def items(span: Span) -> Iterator[tuple[int, Span]]:
    """Each tag with its value."""
    while span.size:
        (tag,), value, span = span.record(TAG_AND_LENGTH, "a TLV")
        yield tag, value


def records(span: Span, layout: struct.Struct, what: str) -> Iterator[tuple[int, list[Any], Span]]:
    """The offset, fixed fields and nested TLVs of each record of a list. Its length rules, and its count is checked."""
    (count,), rest = span.unpack(U32, f"the count of {what}s")
    found = 0
    while rest.size:
        offset = rest.start
        fields, nested, rest = rest.record(layout, f"{what} {found}")
        yield offset, fields, nested
        found += 1
    if found != count:
        raise DamageError(span.start, f"the list claims {count:,} {what}s, but holds {found:,}")


def tensors(tag: int, span: Span) -> Iterator[TensorRecord]:
    """The records of a list of inputs or outputs."""
    layout, names = _TENSOR_FIELDS[tag]
    for _, values, nested in records(span, layout, "input" if tag == INPUTS else "output"):
        fields, details = dict(zip(names.split(), values, strict=True)), dict(items(nested))
        if fields.get("original_index", 0) < 0:
            del fields["original_index"]
        yield TensorRecord(
            **fields,
            shape=_dims(details.get(_SHAPE)),
            original_shape=_dims(details.get(_ORIGINAL_SHAPE)),
            original_name=details[_ORIGINAL_NAME].text() if _ORIGINAL_NAME in details else None,
        )


def _dims(span: Span | None) -> tuple[int, ...]:
    if span is None:
        return ()
    if span.size % 8:
        raise DamageError(span.start, f"a shape has {span.size:,} bytes, which is not a multiple of 8")
    return struct.unpack_from(f"<{span.size // 8}q", span.data, span.start)
