"""C's printf formats, filled in from a kernel's 8-byte argument slots. A slot has no type: the format gives it one."""

import re
import struct
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

_SPECIFIER = re.compile(
    rb"%(?:%|([-+ #0]*)(\d{1,3}|\*)?(?:\.(\d{0,3}|\*))?(?:hh?|ll?|[Lzjt])?([diuoxXfFeEgGcsp]))?",
)
_MAX_WIDTH = 999
_FLOAT32, _FLOAT64 = struct.Struct("<f4x"), struct.Struct("<d")


class Specifier(NamedTuple):
    """One conversion. Width and precision are digits, `*`, or None."""

    text: bytes
    flags: bytes
    width: bytes | None
    precision: bytes | None
    kind: bytes

    @property
    def slots(self) -> int:
        return 1 + (self.width == b"*") + (self.precision == b"*")


class Format(NamedTuple):
    """A format as literal text and the specifiers that have arguments."""

    pieces: tuple[bytes | Specifier, ...]
    #: Why some of it stays as written.
    flaw: str | None


@lru_cache(maxsize=4096)
def parse(text: bytes, slot_count: int) -> Format:
    pieces: list[bytes | Specifier] = []
    literal, flaw, position, wanted = bytearray(), None, 0, 0
    for match in _SPECIFIER.finditer(text):
        literal += text[position : match.start()]
        position = match.end()
        if not match[4]:
            literal += b"%"
            if match[0] == b"%":
                flaw = f"has an unknown specifier at {text[match.start() :][:6].decode(errors='replace')!r}"
            continue
        specifier = Specifier(match[0], *match.groups())
        wanted += specifier.slots
        if wanted > slot_count:
            literal += match[0]
            flaw = f"needs {wanted} arguments, and has {slot_count}"
        else:
            pieces += [bytes(literal), specifier]
            literal.clear()
    pieces.append(bytes(literal) + text[position:])
    return Format(tuple(piece for piece in pieces if piece), flaw)


def render(form: Format, slots: list[int], string_of: Callable[[int], bytes]) -> bytes:
    """One message. `string_of` gives the string that the slot with this index points to."""
    numbered = enumerate(slots)
    return b"".join(piece if isinstance(piece, bytes) else _fill(piece, numbered, string_of) for piece in form.pieces)


def _fill(specifier: Specifier, slots: Iterator[tuple[int, int]], string_of: Callable[[int], bytes]) -> bytes:
    if specifier.width == b"*":
        width = _signed(next(slots)[1])
        flags = specifier.flags + b"-" * (width < 0)
        specifier = specifier._replace(flags=flags, width=b"%d" % min(abs(width), _MAX_WIDTH))
    if specifier.precision == b"*":
        precision = _signed(next(slots)[1])
        specifier = specifier._replace(precision=b"%d" % min(precision, _MAX_WIDTH) if precision >= 0 else None)
    index, slot = next(slots)
    return convert(specifier, string_of(index) if specifier.kind == b"s" else slot)


def convert(specifier: Specifier, value: int | bytes) -> bytes:
    """One argument as text: a slot, or for `%s` its string."""
    _, flags, width, precision, kind = specifier
    if isinstance(value, bytes):
        return _padded(specifier, b"", value if precision is None else value[: int(precision or 0)])
    if kind == b"c":
        return _padded(specifier, b"", bytes([value & 0xFF]))
    if kind in b"fFeEgG":
        # Most writers widen every float to float32, which leaves the high half zero.
        (number,) = (_FLOAT64 if value >> 32 else _FLOAT32).unpack(value.to_bytes(8, "little"))
        flags = flags if number - number == 0 else flags.replace(b"0", b"")
        return (b"%" + flags + (width or b"") + (b"" if precision is None else b"." + precision) + kind) % number
    return _integer(specifier, value)


def _integer(specifier: Specifier, slot: int) -> bytes:
    """Python's own % differs from C's in signs of unsigned values, in prefixes and in precision."""
    _, flags, _, precision, kind = specifier
    if kind in b"di":
        number = _signed(slot)
        prefix = b"-" if number < 0 else b"+" if b"+" in flags else b" " if b" " in flags else b""
        digits = b"%d" % abs(number)
    else:
        digits = (b"%x" if kind == b"p" else b"%" + kind) % slot
        prefix = b"0x" if kind == b"p" else b"0" + kind if b"#" in flags and kind in b"xX" and slot else b""
    if precision is not None:
        digits = digits.lstrip(b"0").rjust(int(precision or 0), b"0")
    if kind == b"o" and b"#" in flags and not digits.startswith(b"0"):
        digits = b"0" + digits
    return _padded(specifier, prefix, digits, with_zeros=b"0" in flags and precision is None)


def _padded(specifier: Specifier, prefix: bytes, body: bytes, *, with_zeros: bool = False) -> bytes:
    width = int(specifier.width or 0)
    if b"-" in specifier.flags:
        return (prefix + body).ljust(width)
    return prefix + body.rjust(width - len(prefix), b"0") if with_zeros else (prefix + body).rjust(width)


def _signed(slot: int) -> int:
    return slot - (slot >> 63 << 64)
