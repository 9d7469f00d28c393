"""`printf.convert` for a whole column of arguments. The common specifiers take no step of Python per value."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kdump_etl.decoders.formats.kernel_dump.printf import Specifier, convert

Slots = NDArray[np.uint64]
#: A float32 times 10 to this power is still exact as a double, so rounding it to a whole number rounds as C does.
_MAX_EXACT_DECIMALS = 12
_SIGNS = pa.array([b"", b"-"])
_NOTHING = pa.scalar(b"")


def joined(pieces: list[pa.Array | pa.Scalar]) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, _NOTHING)


def convert_column(specifier: Specifier, values: Slots | pa.Array) -> list[pa.Array]:
    """Binary arrays that, joined row by row, give each value's text."""
    pieces = _unpadded(specifier, values)
    if pieces is None:
        return [_one_by_one(specifier, values)]
    if not specifier.width:
        return pieces
    pad = pc.ascii_rpad if b"-" in specifier.flags else pc.ascii_lpad
    return [pad(joined(pieces).view(pa.string()), int(specifier.width)).view(pa.binary())]


def _one_by_one(specifier: Specifier, values: Slots | pa.Array) -> pa.Array:
    return pa.array([convert(specifier, value) for value in values.tolist()], pa.binary())


def _unpadded(specifier: Specifier, values: Slots | pa.Array) -> list[pa.Array] | None:
    _, flags, _, precision, kind = specifier
    if flags.strip(b"-") or (precision is not None and kind not in b"fF"):
        return None
    if isinstance(values, pa.Array):
        return [values]
    if kind in b"diu":
        return [_decimal(values if kind == b"u" else values.view(np.int64))]
    if kind in b"xXp":
        return [pa.repeat(pa.scalar(b"0x"), len(values))] * (kind == b"p") + [_hexadecimal(values, kind == b"X")]
    decimals = 6 if precision is None else int(precision or 0)
    if kind in b"fF" and 0 < decimals <= _MAX_EXACT_DECIMALS:
        return _fixed_point(specifier._replace(width=None), values, decimals)
    return None


def _decimal(numbers: NDArray[np.integer]) -> pa.Array:
    if len(numbers) > 256 and int(numbers.max()) - int(least := numbers.min()) < len(numbers) // 4:
        # Counters and block numbers: looking a text up is quicker than making it.
        steps = numbers - least
        return _decimal(np.arange(int(steps.max()) + 1, dtype=numbers.dtype) + least).take(steps)
    return pa.array(numbers).cast(pa.string()).view(pa.binary())


def _hexadecimal(numbers: Slots, is_upper: bool) -> pa.Array:
    text = numbers.astype(">u8").tobytes().hex().encode()
    ends = np.arange(0, len(text) + 1, 16, dtype=np.int32)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(text.upper() if is_upper else text)]
    digits = pc.ascii_ltrim(pa.Array.from_buffers(pa.string(), len(numbers), buffers), "0")
    return (digits if numbers.all() else pc.ascii_lpad(digits, 1, "0")).view(pa.binary())


def _fixed_point(specifier: Specifier, slots: Slots, decimals: int) -> list[pa.Array]:
    singles = slots.astype(np.uint32).view(np.float32)
    with np.errstate(invalid="ignore"):
        scaled = np.rint(np.abs(singles).astype(np.float64) * 10**decimals)
    unusual = ~(scaled < 2.0**63) | (slots >> 32 != 0)
    whole, fraction = np.divmod(np.where(unusual, 0, scaled).astype(np.int64), 10**decimals)
    # A leading 1 keeps the fraction's zeros, and then makes way for the point.
    fractions = pa.array(fraction + 10**decimals).cast(pa.string()).view(pa.binary())
    np.frombuffer(fractions.buffers()[2], np.uint8)[:: decimals + 1] = ord(".")
    pieces = [_SIGNS.take(np.signbit(singles).view(np.uint8)), _decimal(whole), fractions]
    if unusual.any():
        return [pc.replace_with_mask(joined(pieces), unusual, _one_by_one(specifier, slots[unusual]))]
    return pieces
